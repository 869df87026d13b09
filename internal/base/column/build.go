package column

import "unsafe"

// The functions here build the boxes of a batch, with as few calls and branches as can be.

// PutTexts sets out[i] to a box with the bytes of row i of all parts. It skips NULLs.
func (h *Heap) PutTexts(out []int64, parts []Vector) {
	// The sizes come first, in loops whose cache misses overlap.
	clear(out)
	for part := range parts {
		for i, word := range parts[part].Words[:len(out)] {
			if word != 0 {
				out[i] += int64(headerOf(word).length)
			}
		}
	}
	for i, size := range out {
		out[i] = h.box(int(size), int(size), 0)
		end := headerOf(out[i]).content(0)
		for part := range parts {
			if word := parts[part].Words[i]; word != 0 {
				end = copyContent(end, word)
			}
		}
	}
}

// PutHead is the inverse of Head, for a length of at most HeadBytes.
func (h *Heap) PutHead(length int, first, second uint64) int64 {
	if len(h.free) < 1+2*HeadBytes/8 {
		h.advance(1 + 2*HeadBytes/8)
	}
	h.free[1], h.free[2] = int64(first), int64(second)
	return h.cut(1+(length+7)/8, header{length: uint32(length)})
}

// PutPart returns a box with a copy of text, which must be a part of the content of another box.
//
//go:norace
//go:nocheckptr
func (h *Heap) PutPart(text string) int64 {
	if len(text) > HeadBytes || text == "" {
		return h.PutText(text)
	}
	head := (*[2]uint64)(unsafe.Pointer(unsafe.StringData(text)))
	return h.PutHead(len(text), head[0], head[1])
}

// PutRows fills out with a nested box for each row of some columns, which hold no NULL.
func (h *Heap) PutRows(out []int64, columns []Vector) {
	stride := 1 + len(columns)
	words := stride * len(out)
	if words >= len(h.free) {
		h.advance(words + 1)
	}
	boxes := h.free[:words]
	h.free = h.free[words:]
	for row := range out {
		start := unsafe.Pointer(&boxes[row*stride])
		*(*header)(start) = header{length: uint32(len(columns))}
		out[row] = int64(uintptr(start)) | h.mark
	}
	for i := range columns {
		for row, word := range columns[i].Words[:len(out)] {
			boxes[row*stride+1+i] = word
		}
	}
}

// PutAllHalves sets out[i] to a box of 16 bytes. Out may be the same slice as lows.
func (h *Heap) PutAllHalves(out, lows, highs []int64) {
	const stride = 3
	if words := stride*len(out) + HeadBytes/8; words > len(h.free) {
		h.advance(words)
	}
	boxes := h.free[:stride*len(out)]
	h.free = h.free[len(boxes):]
	for i := range out {
		box := (*[stride]int64)(boxes[stride*i:])
		*(*header)(unsafe.Pointer(box)), box[1], box[2] = header{length: 16}, lows[i], highs[i]
		out[i] = int64(uintptr(unsafe.Pointer(box))) | h.mark
	}
}

// shortList is the most items for which a loop beats a call of copy.
const shortList = 16

// PutItems returns a list of items that are not NULL.
func (h *Heap) PutItems(items []int64) int64 {
	if len(items) > shortList || len(items)+1 >= len(h.free) {
		list := h.box(len(items), 8*len(items), 0)
		copy(ItemWords(list), items)
		return list
	}
	target := h.free[1:][:len(items)]
	for i, item := range items { //nolint:staticcheck // see shortList
		target[i] = item
	}
	return h.cut(1+len(items), header{length: uint32(len(items))})
}

// PutJoined sets out[i] to a list of the items of firsts[i] and then of seconds[i]. It stops at a row
// that is NULL, has null flags or is long, and returns how many rows it did.
func (h *Heap) PutJoined(out, firsts, seconds []int64) int {
	for i := range out {
		if firsts[i] == 0 || seconds[i] == 0 || HasNullFlags(firsts[i]) || HasNullFlags(seconds[i]) {
			return i
		}
		first, second := ItemWords(firsts[i]), ItemWords(seconds[i])
		length := len(first) + len(second)
		if length > shortList || length+1 >= len(h.free) {
			return i
		}
		out[i] = h.cut(1+length, header{length: uint32(length)})
		items := ItemWords(out[i])
		for at, item := range first { //nolint:staticcheck // see shortList
			items[at] = item
		}
		for at, item := range second {
			items[len(first)+at] = item
		}
	}
	return len(out)
}
