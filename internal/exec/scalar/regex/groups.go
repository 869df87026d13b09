package regex

import (
	"regexp/syntax"
	"unicode/utf8"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

// lastGroup is the greatest number by which SQL can name a group.
const lastGroup = 9

// groups has the start and the end of the whole match and of each group. One that took no part is empty.
type groups [2 * (lastGroup + 1)]int

func (g *groups) text(text string, group int) string { return text[g[2*group]:g[2*group+1]] }

// backtracker finds the groups of a match. It tries no instruction twice at one offset, so its time
// and memory are the size of the program times that of the match.
type backtracker struct {
	tried []uint64
	stack []alternative
	// accepts says, for each instruction that reads a character, which ASCII ones it takes.
	accepts []*[utf8.RuneSelf]bool
}

func (b *backtracker) prepare(program *syntax.Prog) {
	b.accepts = make([]*[utf8.RuneSelf]bool, len(program.Inst))
	for pc, inst := range program.Inst {
		if len(inst.Rune) > 0 {
			b.accepts[pc] = new([utf8.RuneSelf]bool)
			for r := range b.accepts[pc] {
				b.accepts[pc][r] = inst.MatchRune(rune(r))
			}
		}
	}
}

// alternative is where to go on after a failure. If bound is set, it restores that bound of a group instead.
type alternative struct {
	pc, bound uint32
	// The alternative is tried at this offset, and then at each of so many before it.
	at, earlier int
}

// groupsOf fills in the groups of a match, and reports whether there is one. The first two bounds say
// where it starts, and how far it may reach.
func (b *backtracker) groupsOf(run *work.Run, program *syntax.Prog, text string, g *groups) bool {
	if b.accepts == nil {
		b.prepare(program)
	}
	start, end := g[0], g[1]
	clear(g[2:])
	b.tried = mem.Resize(run.Arena, b.tried, len(program.Inst)*(end-start+1)/64+1, kernel.Purpose)
	clear(b.tried)
	b.stack = b.stack[:0]
	b.push(run, alternative{pc: uint32(program.Start), at: start})
	for len(b.stack) > 0 {
		run.Check()
		top := &b.stack[len(b.stack)-1]
		next := *top
		top.at, top.earlier = top.at-1, top.earlier-1
		if next.earlier == 0 {
			b.stack = b.stack[:len(b.stack)-1]
		}
		if next.bound != 0 {
			g[next.bound] = next.at
		} else if b.follow(run, program, text, g, next) {
			return true
		}
	}
	return false
}

// try marks a pair of an instruction and an offset, and reports whether it is new.
func (b *backtracker) try(bit uint) bool {
	word := &b.tried[bit/64]
	fresh := *word>>(bit%64)&1 == 0
	*word |= 1 << (bit % 64)
	return fresh
}

// repeat takes a greedy loop of one character over ASCII text, and returns how often. Bit marks its entry.
func (b *backtracker) repeat(accepts *[utf8.RuneSelf]bool, text string, bit uint) int {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf || !accepts[text[i]] || !b.try(bit+uint(i)+1) {
			return i
		}
	}
	return len(text)
}

func (b *backtracker) push(run *work.Run, a alternative) {
	if len(b.stack) == cap(b.stack) {
		b.stack = mem.Append(run.Arena, b.stack, kernel.Purpose, a)
	} else {
		b.stack = append(b.stack, a)
	}
}

// follow takes the preferred branches from one alternative, and reports whether they lead to the match.
func (b *backtracker) follow(run *work.Run, program *syntax.Prog, text string, g *groups, from alternative) bool {
	for pc, at := from.pc, from.at; at <= g[1]; pc = program.Inst[pc].Out {
		bit := uint(pc)*uint(g[1]-g[0]+1) + uint(at-g[0])
		if !b.try(bit) {
			return false
		}
		switch inst := &program.Inst[pc]; inst.Op {
		case syntax.InstFail:
			return false
		case syntax.InstMatch:
			g[1] = at
			return true
		case syntax.InstNop:
		case syntax.InstAlt, syntax.InstAltMatch:
			run.Check()
			times := 0
			if accepts := b.accepts[inst.Out]; accepts != nil && program.Inst[inst.Out].Out == pc {
				times = b.repeat(accepts, text[at:g[1]], bit)
			}
			at += times
			b.push(run, alternative{pc: inst.Arg, at: at, earlier: times})
		case syntax.InstCapture:
			if int(inst.Arg) < len(g) {
				b.push(run, alternative{bound: inst.Arg, at: g[inst.Arg]})
				g[inst.Arg] = at
			}
		case syntax.InstEmptyWidth:
			previous, _ := runeBefore(text, at)
			following, _ := runeAt(text, at)
			if !inst.MatchEmptyWidth(previous, following) {
				return false
			}
		default:
			r, size := runeAt(text, at)
			if size == 0 || !b.takes(inst, pc, r) {
				return false
			}
			at += size
		}
	}
	return false
}

func (b *backtracker) takes(inst *syntax.Inst, pc uint32, r rune) bool {
	if accepts := b.accepts[pc]; accepts != nil && r < utf8.RuneSelf {
		return accepts[r]
	}
	return inst.MatchRune(r)
}

// findGroups is find, and fills in the groups up to the given one.
func (p *pattern) findGroups(run *work.Run, text string, from, last int, g *groups) (found bool) {
	if p.atStart && from == 0 && last > 0 && len(text) <= run.Thresholds.Expression.ScannedBytes {
		g[0], g[1] = 0, len(text)
		return p.backtracker.groupsOf(run, p.program, text, g)
	}
	g[0], g[1], found = p.find(run, text, from)
	if found && last > 0 {
		p.backtracker.groupsOf(run, p.program, text, g)
	}
	return found
}
