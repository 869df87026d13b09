// Package intersect finds which ids of a list are also in a set.
//
// Against a Bitset that costs a fraction of a nanosecond an id, eight at a time where the processor
// has AVX2. Against a much longer sorted list, Gallop skips most of it.
package intersect

// Slack is the space that an output needs past its last hit, since hits are stored eight at a time.
const Slack = 8

// Bitset is a set of ids from 0 up to 32 times its length. The ids tested against it must be in
// that range: the vector code does not check.
type Bitset []uint32

// Words returns the length of a Bitset for the ids below size.
func Words(size int) int { return size/32 + 1 }

// Has reports whether id is in the set.
func (b Bitset) Has(id int32) bool { return b.bit(id) != 0 }

func (b Bitset) bit(id int32) int { return int(b[uint32(id)/32] >> (uint32(id) % 32) & 1) }

// Add puts ids into the set.
func (b Bitset) Add(ids ...int32) {
	for _, id := range ids {
		b[uint32(id)/32] |= 1 << (uint32(id) % 32)
	}
}

// Empty clears a set that holds nothing but ids.
func (b Bitset) Empty(ids []int32) {
	if len(ids) > len(b)/8 {
		clear(b)
		return
	}
	for _, id := range ids {
		b[uint32(id)/32] = 0
	}
}

// Count returns how many of ids are in the set.
func (b Bitset) Count(ids []int32) int {
	if vectorised {
		return countAVX2(b, ids)
	}
	return countPortable(b, ids)
}

// Keep returns those of ids that are in the set, in out.
func (b Bitset) Keep(ids, out []int32) []int32 {
	if vectorised {
		return out[:keepAVX2(b, ids, out)]
	}
	return out[:keepPortable(b, ids, out)]
}

// Where returns, in out, the indexes of the ids that are in the set, or of those that are not.
func (b Bitset) Where(ids []int32, in bool, out []int32) []int32 {
	flip := 0xFF
	if in {
		flip = 0
	}
	if vectorised {
		return out[:whereAVX2(b, ids, out, flip)]
	}
	return out[:wherePortable(b, ids, out, flip)]
}

func countPortable(b Bitset, ids []int32) (hits int) {
	for _, id := range ids {
		hits += b.bit(id)
	}
	return hits
}

func keepPortable(b Bitset, ids, out []int32) (hits int) {
	for _, id := range ids {
		out[hits] = id
		hits += b.bit(id)
	}
	return hits
}

func wherePortable(b Bitset, ids, out []int32, flip int) (hits int) {
	for i, id := range ids {
		out[hits] = int32(i)
		hits += b.bit(id) ^ flip&1
	}
	return hits
}

// LowerBound returns how many of the ascending ids are less than id.
func LowerBound(ids []int32, id int32) int {
	first := 0
	for n := len(ids); n > 1; n -= n / 2 {
		// The sign of the difference picks the half, where a branch would be mispredicted.
		first += n / 2 & ((int(ids[first+n/2-1]) - int(id)) >> 63)
	}
	if len(ids) > 0 && ids[first] < id {
		first++
	}
	return first
}

// Gallop finds the ids that two ascending lists share, in time that follows the first. It writes
// their indexes in each list, and returns their number.
func Gallop(short, long, inShort, inLong []int32) (hits int) {
	at, stride := 0, len(long)/max(len(short), 1)+1
	for i, id := range short {
		step := stride
		for at+step < len(long) && long[at+step] < id {
			at, step = at+step, 2*step
		}
		at += LowerBound(long[at:min(at+step, len(long))], id)
		if at == len(long) {
			break
		}
		inShort[hits], inLong[hits] = int32(i), int32(at)
		if long[at] == id {
			hits++
		}
	}
	return hits
}
