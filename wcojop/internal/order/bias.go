package order

import "github.com/quiver-duckdb/quiver/wcojop/internal/relation"

// A bias says how often each value of a variable has come up so far: in proportion to its degrees
// in the first two columns through which the variable was joined. Where the plain mean degree of a
// skewed graph is 16, the mean over the ends of its edges may be 200.
type bias struct{ first, second *relation.Degrees }

func (b bias) with(d *relation.Degrees) bias {
	if b.first == nil {
		return bias{first: d}
	}
	if b.second == nil {
		return bias{b.first, d}
	}
	return b
}

// A fanout is the mean degree of a column under some bias, and the fraction of values that it has.
type fanout struct{ mean, present float64 }

// fanouts remembers what was estimated.
type fanouts map[fanoutKey]fanout

type fanoutKey struct {
	bias   bias
	target *relation.Degrees
}

func (known fanouts) of(b bias, target *relation.Degrees) fanout {
	key := fanoutKey{b, target}
	f, found := known[key]
	if !found {
		f = b.fanout(target)
		known[key] = f
	}
	return f
}

func (b bias) fanout(target *relation.Degrees) fanout {
	var f fanout
	weights := 0.0
	for _, id := range b.first.Sample {
		own := 1.0
		if b.second != nil {
			own = float64(b.second.Of[id])
		}
		weights += own
		f.mean += own * float64(target.Of[id])
		f.present += own * float64(min(target.Of[id], 1))
	}
	// A sample that met nothing says only that matches are rarer than one in its size.
	const unseen = 0.5
	return fanout{(f.mean + unseen*target.Mean()) / (weights + unseen), (f.present + unseen) / (weights + unseen)}
}
