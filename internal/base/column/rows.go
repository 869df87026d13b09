package column

// A list of rows is a []int32. These are the loops that make and follow one.

// Ascending returns, in buffer, the rows from up to to.
func Ascending(buffer []int32, from, to int) []int32 {
	buffer = buffer[:to-from]
	for i := range buffer {
		buffer[i] = int32(from + i)
	}
	return buffer
}

// Pick returns, in buffer, the values of some rows. Buffer may be values itself if the rows ascend.
func Pick[T any](buffer, values []T, rows []int32) []T {
	buffer = buffer[:len(rows)]
	for i, row := range rows {
		buffer[i] = values[row]
	}
	return buffer
}
