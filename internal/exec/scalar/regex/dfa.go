package regex

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

// dfa is a deterministic automaton whose states are made as the text calls for them.
//
// A state is the threads of the program in order of preference, and what the assertions need to know of
// the last character. An assertion also needs the next one, so a match shows on the step after its end.
type dfa struct {
	program *syntax.Prog
	// longest says that a match begins where the scan does, and that no thread is preferred to another.
	longest bool
	// asserts says that the program has ^, $ or \b.
	asserts bool

	// bounds has the first character of each class of those that the program cannot tell apart. One more
	// class, after these, is the end of the text.
	bounds []rune
	ascii  [utf8.RuneSelf]uint8

	// table has a row for each state, with a transition for each class. A state is known by the offset of its row.
	table  []transition
	states []state
	rows   map[state]int32
	starts [len(contexts)]int32
	bytes  int

	pending []uint32
	visited []bool
}

// transition is 0 if it is not known yet, and the next row if the scan just goes on. Otherwise it is
// the complement of twice that row, plus one if a match has ended.
type transition int32

// dead is the row of the state without threads.
const dead = 0

type state struct {
	// threads holds their instructions, in four bytes each.
	threads string
	context uint8
	// searching says that a match may still begin further on.
	searching bool
}

// contexts has a character of each kind that assertions tell apart.
var contexts = [...]rune{-1, '\n', 'a', ' '}

// cacheBytes is the size at which the states are dropped, to be made again.
const cacheBytes = 1 << 20

func newDFA(program *syntax.Prog, longest bool) *dfa {
	d := &dfa{program: program, longest: longest, visited: make([]bool, len(program.Inst))}
	d.bounds = []rune{0, '\n', '\n' + 1, '0', '9' + 1, 'A', 'Z' + 1, '_', '_' + 1, 'a', 'z' + 1}
	for _, inst := range program.Inst {
		d.asserts = d.asserts || inst.Op == syntax.InstEmptyWidth
		if len(inst.Rune) == 1 {
			r := inst.Rune[0]
			d.bounds = append(d.bounds, r, r+1)
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				d.bounds = append(d.bounds, other, other+1)
			}
			continue
		}
		for span := range slices.Chunk(inst.Rune, 2) {
			d.bounds = append(d.bounds, span[0], span[1]+1)
		}
	}
	slices.Sort(d.bounds)
	d.bounds = slices.Clone(slices.Compact(d.bounds))
	for b := range d.ascii {
		d.ascii[b] = uint8(d.searchClass(rune(b)))
	}
	d.reset()
	return d
}

func (d *dfa) reset() {
	d.table, d.states, d.rows, d.bytes = d.table[:0], nil, map[state]int32{}, 0
	clear(d.starts[:])
	d.rowOf(state{})
}

func (d *dfa) searchClass(r rune) int32 {
	after, _ := slices.BinarySearch(d.bounds, r+1)
	return int32(after - 1)
}

func (d *dfa) classOf(r rune) int32 {
	switch {
	case r < 0:
		return int32(len(d.bounds))
	case r < utf8.RuneSelf:
		return int32(d.ascii[r])
	}
	return d.searchClass(r)
}

func (d *dfa) contextOf(r rune) uint8 {
	switch {
	case r < 0 || !d.asserts:
		return 0
	case r == '\n':
		return 1
	case syntax.IsWordChar(r):
		return 2
	}
	return 3
}

func (d *dfa) rowOf(s state) int32 {
	const overhead = 96
	row, known := d.rows[s]
	if !known {
		row = int32(len(d.table))
		d.rows[s], d.states = row, append(d.states, s)
		d.table = append(d.table, make([]transition, len(d.bounds)+1)...)
		d.bytes += 4*len(d.bounds) + len(s.threads) + overhead
	}
	return row
}

// start returns the first state of a scan that begins beside a character.
func (d *dfa) start(previous rune) int32 {
	context := d.contextOf(previous)
	if d.starts[context] == dead {
		first := binary.LittleEndian.AppendUint32(nil, uint32(d.program.Start))
		searching := !d.longest && d.program.StartCond()&syntax.EmptyBeginText == 0
		d.starts[context] = d.rowOf(state{string(first), context, searching})
	}
	return d.starts[context]
}

// step returns the state after a character, and whether a match ends before that.
func (d *dfa) step(row int32, r rune) (next int32, matched bool) {
	cell := row + d.classOf(r)
	switch t := d.table[cell]; {
	case t > 0:
		return int32(t), false
	case t < 0:
		return int32(^t >> 1), ^t&1 != 0
	}
	successor, matched := d.successor(d.states[int(row)/(len(d.bounds)+1)], r)
	if d.bytes > cacheBytes {
		d.reset()
		return d.rowOf(successor), matched
	}
	next = d.rowOf(successor)
	d.table[cell] = transition(next)
	if matched || next == dead {
		d.table[cell] = ^transition(2*next + int32(column.BoolWord(matched)))
	}
	return next, matched
}

// successor runs every thread of a state until it reads a character.
func (d *dfa) successor(s state, r rune) (next state, matched bool) {
	var threads []byte
	holding, pending := syntax.EmptyOpContext(contexts[s.context], r), d.pending[:0]
	for end := len(s.threads); end > 0; end -= 4 {
		pending = append(pending, binary.LittleEndian.Uint32([]byte(s.threads[end-4:end])))
	}
	clear(d.visited)
	// A match cuts off the threads that are preferred less.
	for len(pending) > 0 && (!matched || d.longest) {
		pc := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if d.visited[pc] {
			continue
		}
		d.visited[pc] = true
		switch inst := &d.program.Inst[pc]; inst.Op {
		case syntax.InstFail:
		case syntax.InstMatch:
			matched = true
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Arg, inst.Out)
		case syntax.InstNop, syntax.InstCapture:
			pending = append(pending, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holding == 0 {
				pending = append(pending, inst.Out)
			}
		default:
			if r >= 0 && inst.MatchRune(r) {
				threads = binary.LittleEndian.AppendUint32(threads, inst.Out)
			}
		}
	}
	d.pending = pending
	searching := s.searching && !matched && r >= 0
	if searching {
		threads = binary.LittleEndian.AppendUint32(threads, uint32(d.program.Start))
	}
	if len(threads) == 0 {
		return state{}, matched
	}
	return state{string(threads), d.contextOf(r), searching}, matched
}

// scanForward returns the end of the first match from an offset on, or -1. If earliest is set, any end will do.
func (d *dfa) scanForward(run *work.Run, text string, from int, earliest bool) int {
	previous, _ := runeBefore(text, from)
	row, end := d.start(previous), -1
	for at := from; row != dead; {
		run.Check()
		row, at, end = d.skip(row, text[:min(len(text), at+kernel.CheckEvery)], at, end)
		if row == dead || earliest && end >= 0 {
			break
		}
		r, size := runeAt(text, at)
		next, matched := d.step(row, r)
		if matched && earliest {
			return at
		}
		if matched {
			end = at
		}
		row, at = next, at+size
	}
	return end
}

// knownStep is step for a byte. Its state is -1 unless the byte is ASCII and the transition is known.
func (d *dfa) knownStep(row int32, b byte) (next int32, matched bool) {
	if b >= utf8.RuneSelf {
		return -1, false
	}
	t := d.table[row+int32(d.ascii[b])]
	if t > 0 {
		return int32(t), false
	}
	return int32(^t >> 1), ^t&1 != 0
}

// skip takes known steps as far as it can, and moves end to that of the last match on its way.
func (d *dfa) skip(row int32, text string, at, end int) (lastRow int32, stop, lastEnd int) {
	for ; at < len(text) && row != dead; at++ {
		next, matched := d.knownStep(row, text[at])
		if next < 0 {
			break
		}
		if matched {
			end = at
		}
		row = next
	}
	return row, at, end
}

// scanBackward runs a reversed program, and returns the least start, not before from, of a match with a known end, or -1.
func (d *dfa) scanBackward(run *work.Run, text string, from, end int) int {
	following, _ := runeAt(text, end)
	row, start := d.start(following), -1
	for at := end; row != dead && at >= from; {
		run.Check()
		for limit := max(from, at-kernel.CheckEvery); at > limit; at-- {
			next, matched := d.knownStep(row, text[at-1])
			if next <= 0 {
				break
			}
			if matched {
				start = at
			}
			row = next
		}
		r, size := runeBefore(text, at)
		next, matched := d.step(row, r)
		if matched {
			start = at
		}
		row, at = next, at-size
	}
	return start
}
