package keys

// setLanes lists the set bits of each number below 16.
var setLanes = func() (lanes [16][4]int32) {
	for mask := range lanes {
		n := 0
		for lane := range int32(4) {
			lanes[mask][n] = lane
			n += mask >> lane & 1
		}
	}
	return lanes
}()

// listUnset returns the rows whose bits are not set. It may race with setBits, which is harmless: a word is
// read whole, a bit is never cleared, and setBits tests again each that is listed.
//
//go:norace
func listUnset(bitmap, codes []uint64, out []int32) []int32 {
	n, done, out := 0, 0, out[:len(codes)]
	if vectorised {
		done = len(codes) &^ 3
		n = listUnsetAVX2(bitmap, codes[:done], out, &setLanes)
	}
	for i, code := range codes[done:] {
		out[n] = int32(done + i)
		n += int(^bitmap[code/64] >> (code % 64) & 1)
	}
	return out[:n]
}

// setBits sets the bits of some rows, and keeps the rows that were the first to.
func setBits(bitmap, codes []uint64, rows []int32) []int32 {
	n := 0
	for _, row := range rows {
		code := codes[row]
		word := bitmap[code/64]
		bitmap[code/64], rows[n] = word|1<<(code%64), row
		n += int(^word >> (code % 64) & 1)
	}
	return rows[:n]
}
