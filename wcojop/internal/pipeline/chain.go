package pipeline

import "github.com/quiver-duckdb/quiver/wcojop/internal/tuple"

// A stage changes batches of tuples.
type stage interface {
	// take starts on a batch, or changes it in place and reports true.
	take(in *tuple.Batch) (inPlace bool)
	// next returns the next tuples made of the batch in hand, or nil if there is none.
	next() *tuple.Batch
}

// A chain is stages that each take the tuples of the one before.
type chain struct {
	stages []stage
	// pending is the batch that the first stage is yet to take.
	pending *tuple.Batch
	// matchers are those of its binary steps.
	matchers []*matcher
}

// next returns the next tuples made of the pending ones, which may be none, or nil at their end.
func (c *chain) next() *tuple.Batch { return c.pull(len(c.stages)) }

func (c *chain) pull(stages int) *tuple.Batch {
	if stages == 0 {
		in := c.pending
		c.pending = nil
		return in
	}
	last := c.stages[stages-1]
	out := last.next()
	if out != nil {
		return out
	}
	in := c.pull(stages - 1)
	if in == nil || in.N == 0 {
		return in
	}
	inPlace := last.take(in)
	if inPlace {
		return in
	}
	return last.next()
}
