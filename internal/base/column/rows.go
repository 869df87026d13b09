package column

// A list of rows is a []int32. These are the loops that make and follow one.

// Ascending returns, in room, the rows from up to to.
func Ascending(room []int32, from, to int) []int32 {
	room = room[:to-from]
	for i := range room {
		room[i] = int32(from + i)
	}
	return room
}

// Pick returns, in room, the values of some rows. Room may be values itself if the rows ascend.
func Pick[T any](room, values []T, rows []int32) []T {
	room = room[:len(rows)]
	for i, row := range rows {
		room[i] = values[row]
	}
	return room
}
