package regex

import (
	"regexp/syntax"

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
}

// alternative is where to go on after a failure. If bound is set, it restores that bound of a group instead.
type alternative struct {
	pc, bound uint32
	at        int
}

// groupsOf fills in the groups of a match whose start and end are the first two bounds.
func (b *backtracker) groupsOf(run *work.Run, program *syntax.Prog, text string, g *groups) {
	start, end := g[0], g[1]
	clear(g[2:])
	b.tried = mem.Resize(run.Arena, b.tried, len(program.Inst)*(end-start+1)/64+1, kernel.Purpose)
	clear(b.tried)
	b.stack = b.stack[:0]
	b.push(run, alternative{pc: uint32(program.Start), at: start})
	for len(b.stack) > 0 {
		next := b.stack[len(b.stack)-1]
		b.stack = b.stack[:len(b.stack)-1]
		if next.bound != 0 {
			g[next.bound] = next.at
		} else if b.follow(run, program, text, g, next) {
			return
		}
	}
}

func (b *backtracker) push(run *work.Run, a alternative) {
	run.Check()
	if len(b.stack) == cap(b.stack) {
		b.stack = mem.Append(run.Arena, b.stack, kernel.Purpose, a)
	} else {
		b.stack = append(b.stack, a)
	}
}

// follow takes the preferred branches from one alternative, and reports whether they lead to the match.
func (b *backtracker) follow(run *work.Run, program *syntax.Prog, text string, g *groups, from alternative) bool {
	for pc, at := from.pc, from.at; at <= g[1]; pc = program.Inst[pc].Out {
		bit := uint(at-g[0])*uint(len(program.Inst)) + uint(pc)
		if b.tried[bit/64]>>(bit%64)&1 != 0 {
			return false
		}
		b.tried[bit/64] |= 1 << (bit % 64)
		switch inst := &program.Inst[pc]; inst.Op {
		case syntax.InstFail:
			return false
		case syntax.InstMatch:
			return true
		case syntax.InstNop:
		case syntax.InstAlt, syntax.InstAltMatch:
			b.push(run, alternative{pc: inst.Arg, at: at})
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
			if size == 0 || !inst.MatchRune(r) {
				return false
			}
			at += size
		}
	}
	return false
}

// findGroups is find, and fills in the groups up to the given one.
func (p *pattern) findGroups(run *work.Run, text string, from, last int, g *groups) (found bool) {
	g[0], g[1], found = p.find(run, text, from)
	if found && last > 0 {
		p.backtracker.groupsOf(run, p.program, text, g)
	}
	return found
}
