package rcteop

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

// ascend sorts the list if it has many of the slots, so that their rows are then read in order.
func (s *slotSet) ascend() {
	const share = 16
	if s.settled <= cachedGroups || len(s.slots) < s.settled/share {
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
	if len(s.marks) > 0 {
		s.marks[s.settled] = 0
	}
	s.slots, s.settled, s.marks = s.slots[:0], slots, mem.Resize(s.arena, s.marks, slots+1, statePurpose)
	s.marks[slots] = 1
}
