package statistics

import (
	"math"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

const purpose = "the search for a cycle"

// graph names an input as a set of edges.
type graph struct{ input, from, to int }

// LongestPath implements algebra.Statistics.
func (s *Inputs) LongestPath(input, from, to int) float64 {
	g := graph{input, from, to}
	if _, known := s.paths[g]; !known {
		s.paths[g] = s.searchPaths(g)
	}
	return s.paths[g]
}

func (s *Inputs) searchPaths(g graph) float64 {
	from, fromType := s.column(g.input, g.from)
	to, toType := s.column(g.input, g.to)
	if from == nil || to == nil || !fromType.Equal(toType) && (!isSignedInteger(fromType) || !isSignedInteger(toType)) {
		return math.Inf(1)
	}
	nodes := keys.NewTable(s.run, 1, purpose)
	defer nodes.Free()
	sources, targets := s.number(nodes, *from, fromType), s.number(nodes, *to, toType)
	defer mem.Free(s.run.Arena, sources)
	defer mem.Free(s.run.Arena, targets)
	for edge := range sources {
		if from.IsNull(edge) || to.IsNull(edge) {
			sources[edge] = noEdge
		}
	}
	// An edge to NULL is left out above, and can only be the last of its path.
	return s.depth(nodes.Len(), sources, targets) + 1
}

func isSignedInteger(t *column.Type) bool {
	_, _, integer := t.IntegerRange()
	return integer
}

// number returns the number of the node in each row.
func (s *Inputs) number(nodes *keys.Table, v column.Vector, t *column.Type) []int32 {
	if !keys.Plain(t) {
		words := mem.Raw[int64](s.run.Arena, len(v.Words), purpose)
		defer mem.Free(s.run.Arena, words)
		s.run.Ranges(len(words), func(_, from, to int) { keys.NewEncoder(t, s.fed.Dictionary).Encode(v.Slice(from, to), words[from:to]) })
		v.Words = words
	}
	numbers := mem.Raw[int32](s.run.Arena, len(v.Words), purpose)
	nodes.InsertAll([]column.Vector{v}, numbers)
	return numbers
}

const noEdge = -1

// depth removes, level by level, the nodes that no edge leads to. If any stay, they lie on or behind a cycle.
func (s *Inputs) depth(nodes int, sources, targets []int32) float64 {
	room := mem.Make[int32](s.run.Arena, 3*nodes+len(sources), purpose)
	defer mem.Free(s.run.Arena, room)
	// The edges of a node are a linked list. Both first and next count edges from 1.
	incoming, first, removed, next := room[:nodes], room[nodes:2*nodes], room[2*nodes:2*nodes], room[3*nodes:]
	for edge, source := range sources {
		if source != noEdge {
			incoming[targets[edge]]++
			next[edge], first[source] = first[source], int32(edge+1)
		}
	}
	for node, count := range incoming {
		if count == 0 {
			removed = append(removed, int32(node))
		}
	}
	levels := 0
	for done := 0; done < len(removed); levels++ {
		s.run.Check()
		level := removed[done:]
		for _, node := range level {
			for edge := first[node]; edge > 0; edge = next[edge-1] {
				target := targets[edge-1]
				incoming[target]--
				if incoming[target] == 0 {
					removed = append(removed, target)
				}
			}
		}
		done += len(level)
	}
	if len(removed) < nodes {
		return math.Inf(1)
	}
	return float64(max(levels-1, 0))
}
