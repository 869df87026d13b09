package expr

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

// cacheNode remembers the results of a costly expression of one or two columns. Dates, names and small
// numbers recur all the time, and a join repeats them further. It rests while it saves less than it costs.
type cacheNode struct {
	inner    node
	t        *column.Type
	keys     []cacheKey
	compiler compiler
	// cost is that of a miss, and overhead that of a lookup.
	cost, overhead int
	bits           int
	// balance is the time saved of late. It begins with credit for filling the table.
	balance int
	backoff backoff

	// seen counts the rows until there are enough to pay for the rest of the fields.
	seen    int
	entries []cacheEntry
	heap    *column.Heap
	branching
}

type cacheEntry struct {
	first, second, result int64
	filled, null          bool
}

// cacheKey gives each value of a column a word that no other value has.
type cacheKey struct {
	column node
	boxed  bool
	// A short string is known by a number, which it keeps until another takes its place in strings.
	strings []numberedString
	numbers []int64
	last    int64
}

type numberedString struct {
	first, second  uint64
	length, number int64
}

// golden spreads consecutive keys evenly over the top bits of their products with it.
const golden = 0x9e3779b97f4a7c15

// cacheNode returns nil unless e is worth caching.
func (c compiler) cacheNode(e *Expr) node {
	const (
		lookupCost, stringCost = 3, 5
		// A very costly expression gets a larger table, though that misses the processor's cache.
		veryCostly, moreBits = 50, 4
	)
	var columns []*Expr
	e.Walk(func(leaf *Expr) {
		if leaf.Kind == Column && !slices.ContainsFunc(columns, leaf.Same) {
			columns = append(columns, leaf)
		}
	})
	if len(columns) > c.cachedColumns || slices.ContainsFunc(columns, func(leaf *Expr) bool { return leaf.Type.Nested() }) {
		return nil
	}
	n := &cacheNode{t: e.Type, compiler: c, cost: c.costs.of(e), overhead: lookupCost, bits: c.limits.CacheBits, backoff: backoff{longest: c.limits.LongestPause}}
	for _, leaf := range columns {
		n.keys = append(n.keys, cacheKey{column: c.node(leaf), boxed: leaf.Type.Boxed()})
		n.overhead += stringCost * int(column.BoolWord(leaf.Type.Boxed()))
	}
	if n.cost*lookupCost < c.limits.CachedCost*n.overhead {
		return nil
	}
	if n.cost >= veryCostly {
		n.bits += moreBits
	}
	// A part with the same columns would only miss where the whole does.
	c.cachedColumns = len(columns) - 1
	n.inner, n.balance = c.uncachedNode(e), n.credit()
	return n
}

func (n *cacheNode) credit() int { return 2 * n.overhead << n.bits }

func (n *cacheNode) eval(f *frame) column.Vector {
	if f.count < n.compiler.limits.LeastRows {
		return n.inner.eval(f)
	}
	if n.entries == nil {
		n.seen += f.count
		if n.seen < 1<<n.bits {
			return n.inner.eval(f)
		}
		n.open()
	}
	if !n.backoff.ready() {
		return n.inner.eval(f)
	}
	var words [2][]int64
	for i := range n.keys {
		values := n.keys[i].column.eval(f)
		switch {
		case n.keys[i].boxed:
			words[i] = n.keys[i].number(values.Words)
		case column.AnySet(values.Nulls): // the word of a NULL is also that of a value
			return n.inner.eval(f)
		default:
			words[i] = values.Words
		}
	}
	firsts, seconds, result := words[0], words[len(n.keys)-1], n.result(f.count)
	missed := n.lookUp(firsts, seconds, result)
	if len(missed) > 0 {
		scatter(result, missed, n.inner.eval(n.of(f, missed)))
		n.store(firsts, seconds, result, missed)
	}
	n.settle(f.count, len(missed))
	return column.Trimmed(result)
}

func (n *cacheNode) open() {
	arena := n.compiler.run.Arena
	n.branching, n.heap = n.compiler.branching(), column.NewLastingHeap(arena, purpose)
	for i := range n.keys {
		if key := &n.keys[i]; key.boxed {
			key.strings = mem.Make[numberedString](arena, 1<<n.compiler.limits.CacheBits, purpose)
			key.numbers = mem.Make[int64](arena, n.compiler.capacity, purpose)
		}
	}
	n.entries = mem.Make[cacheEntry](arena, 1<<n.bits, purpose)
}

func slotOf(first, second int64, bits int) uint64 {
	return (uint64(first)*golden + uint64(second-first)*(golden>>7|1)*golden) >> ((64 - bits) & 63)
}

// lookUp fills in the results that are known, and returns the other rows.
func (n *cacheNode) lookUp(firsts, seconds []int64, result column.Vector) []int32 {
	entries, bits, missed, count := n.entries, n.bits, n.pending, 0
	words, nulls := result.Words[:len(firsts)], result.Nulls[:len(firsts)]
	for i, second := range seconds[:len(firsts)] {
		entry := &entries[slotOf(firsts[i], second, bits)]
		words[i], nulls[i], missed[count] = entry.result, entry.null, int32(i)
		count += int(column.BoolWord((entry.first^firsts[i])|(entry.second^second)|column.BoolWord(!entry.filled) != 0))
	}
	return missed[:count]
}

func (n *cacheNode) store(firsts, seconds []int64, result column.Vector, rows []int32) {
	room := n.compiler.limits.CacheBytes - n.heap.Size()
	for _, row := range rows {
		word, null := result.Words[row], result.Nulls[row]
		if n.t.Boxed() && !null && !column.Lasting(word) {
			// Earlier results may still be in use, so the heap is never reset.
			if n.t.Nested() || len(column.Text(word)) >= room {
				continue
			}
			room -= len(column.Text(word)) + column.HeadBytes
			word = n.heap.Keep(n.t, word)
		}
		n.entries[slotOf(firsts[row], seconds[row], n.bits)] = cacheEntry{firsts[row], seconds[row], word, true, null}
	}
}

func (n *cacheNode) settle(rows, misses int) {
	// A miss also pays for being gathered and stored.
	n.balance = min(n.balance+(rows-misses)*n.cost-(rows+misses)*n.overhead, n.credit())
	if n.balance < 0 {
		n.backoff.fail()
		n.backoff.fail()
		n.balance = n.credit()
	}
}

// number returns a word for each box. The numbers of strings are negative, unlike addresses and NULL.
func (k *cacheKey) number(boxes []int64) []int64 {
	numbers, mask := k.numbers[:len(boxes)], uint64(len(k.strings)-1)
	for i, box := range boxes {
		if box == 0 || column.Interned(box) {
			numbers[i] = box
			continue
		}
		length, first, second := column.Head(box)
		switch {
		case length <= column.HeadBytes:
			known := &k.strings[slotOf(int64(first), int64(second), 32)&mask]
			if known.first != first || known.second != second || known.length != int64(length) || known.number == 0 {
				k.last--
				*known = numberedString{first, second, int64(length), k.last}
			}
			numbers[i] = known.number
		case column.Lasting(box):
			numbers[i] = box
		default:
			k.last--
			numbers[i] = k.last
		}
	}
	return numbers
}
