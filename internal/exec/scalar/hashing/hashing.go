// Package hashing is DuckDB's hash function and the digests.
package hashing

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/temporal"
)

// Functions are the overloads of this package.
var Functions = []kernel.Definition{
	kernel.Define("hash", nil, bindHash),
	kernel.Define("md5", kernel.Args(column.Varchar), kernel.Always(kernel.Total(func(c *kernel.Call, i int) int64 {
		digest := md5.Sum(column.Bytes(c.Word(0, i)))
		return putHex(c, digest[:])
	}).Costing(150))),
	kernel.Define("sha256", kernel.Args(column.Varchar), kernel.Always(kernel.Total(func(c *kernel.Call, i int) int64 {
		digest := sha256.Sum256(column.Bytes(c.Word(0, i)))
		return putHex(c, digest[:])
	}).Costing(150))),
}

func putHex(c *kernel.Call, digest []byte) int64 {
	result, content := c.Heap.NewBytes(hex.EncodedLen(len(digest)))
	hex.Encode(content, digest)
	return result
}

// The constants of DuckDB's hash.
const (
	hashFactor       = 0xd6e8feb86659fd93
	hashOfNull       = 0xbf58476d1ce4e5b9
	hashSeedOfBytes  = 0xe17a1465
	hashFactorOfSize = 0xc6a4a7935bd1e995
)

func bindHash(s *kernel.Signature) kernel.Overload {
	unknown := slices.ContainsFunc(s.Args, func(t *column.Type) bool {
		return t.Collation != "" || !kernel.IsExact(t) && !temporal.IsMoment(t) && t.ID != column.Varchar && t.ID != column.Boolean && t.ID != column.Double
	})
	return kernel.OnlyIf(!unknown, kernel.Overload{Total: true, SeesNulls: true, Kernel: func(c *kernel.Call) {
		clear(c.Out)
		for arg, t := range s.Args {
			combineHashes(c.Out, t, c.Args[arg])
		}
	}})
}

func combineHashes(out []int64, t *column.Type, v column.Vector) {
	combine := func(before int64, hash uint64) int64 {
		return int64((uint64(before)^uint64(before)>>32)*hashFactor ^ hash)
	}
	words := v.Words[:len(out)]
	if len(v.Nulls) == 0 && !t.Boxed() && !t.Floating() {
		mask := uint64(math.MaxUint32)
		if t.Layout == column.LayoutInt64 || t.Layout == column.LayoutUint64 {
			mask = math.MaxUint64
		}
		for i, word := range words {
			out[i] = combine(out[i], mix(uint64(word)&mask))
		}
		return
	}
	for i, word := range words {
		hash := uint64(hashOfNull)
		if !v.IsNull(i) {
			hash = hashValue(t, word)
		}
		out[i] = combine(out[i], hash)
	}
}

func mix(x uint64) uint64 {
	x = (x ^ x>>32) * hashFactor
	x = (x ^ x>>32) * hashFactor
	return x ^ x>>32
}

func hashValue(t *column.Type, word int64) uint64 {
	const quietNaN = 0x7ff8 << 48
	switch t.Layout {
	case column.LayoutInt64, column.LayoutUint64:
		return mix(uint64(word))
	case column.LayoutFloat64:
		if math.IsNaN(column.FloatOf(word)) {
			return mix(quietNaN)
		}
		return mix(uint64(word * column.BoolWord(column.FloatOf(word) != 0)))
	case column.LayoutInt128:
		low, high := column.Halves(word)
		return mix(low) ^ mix(uint64(high))
	case column.LayoutBytes:
		content := column.Bytes(word)
		hash := hashSeedOfBytes ^ uint64(len(content))*hashFactorOfSize
		for chunk := range slices.Chunk(content, 8) {
			var padded [8]byte
			copy(padded[:], chunk)
			hash = (hash ^ binary.LittleEndian.Uint64(padded[:])) * hashFactor
		}
		return mix(hash)
	default:
		return mix(uint64(uint32(word)))
	}
}
