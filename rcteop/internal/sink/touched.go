package sink

import "github.com/quiver-duckdb/quiver/internal/base/mem"

// slotSet tells which slots took rows: all from settled on, and the earlier ones that it lists.
type slotSet struct {
	arena   *mem.Arena
	settled int
	slots   []int32
	// marks has a 1 for each listed slot, and at settled, which stands for the later ones.
	marks []uint8
}

func (s *slotSet) add(slots []int32) {
	if s.settled == 0 {
		return
	}
	n, marks, settled := len(s.slots), s.marks, int32(s.settled)
	list := mem.Resize(s.arena, s.slots, n+len(slots), statePurpose)
	for _, slot := range slots {
		mark := &marks[settled+(slot-settled)&((slot-settled)>>31)] // the lesser, without a branch
		list[n] = slot
		n += int(*mark ^ 1)
		*mark = 1
	}
	s.slots = list[:n]
}

// lists reports whether a slot before settled took rows.
func (s *slotSet) lists(slot int32) bool { return s.marks[slot] != 0 }

// sortIfDense sorts the list if it has many of the slots, so that their rows are then read in order.
func (s *slotSet) sortIfDense() {
	const share = 16
	if len(s.slots) <= s.settled/share {
		return
	}
	n, list := 0, mem.Resize(s.arena, s.slots, len(s.slots)+1, statePurpose)
	for slot, mark := range s.marks[:s.settled] {
		list[n] = int32(slot)
		n += int(mark)
	}
	s.slots = list[:n]
}

// settle empties the set, for groups that now have so many slots.
func (s *slotSet) settle(slots int) {
	for _, slot := range s.slots {
		s.marks[slot] = 0
	}
	s.slots = s.slots[:0]
	s.moveSettled(slots)
}

// moveSettled makes the slots before the given one count only if they are listed.
func (s *slotSet) moveSettled(to int) {
	if len(s.marks) > 0 {
		s.marks[s.settled] = 0
	}
	s.settled, s.marks = to, mem.Resize(s.arena, s.marks, to+1, statePurpose)
	s.marks[to] = 1
}

func (s *slotSet) free() {
	mem.Free(s.arena, s.slots)
	mem.Free(s.arena, s.marks)
}
