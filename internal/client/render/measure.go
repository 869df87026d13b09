package render

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// Duration writes a time to about three digits.
func Duration(elapsed time.Duration) string {
	if elapsed < time.Second {
		return short(elapsed.Seconds()*1000) + " ms"
	}
	return short(elapsed.Seconds()) + " s"
}

// Ratio writes how many times one thing is another, to about three digits.
func Ratio(ratio float64) string { return short(ratio) + "x" }

func short(value float64) string {
	switch {
	case value >= 100:
		return fmt.Sprintf("%.0f", value)
	case value >= 10:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.2f", value)
}

const barWidth = 20

var partialBlocks = [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}

// Bar draws value on a scale that ends at largest. Anything above zero shows.
func Bar(value, largest float64) string {
	if value <= 0 || largest <= 0 {
		return ""
	}
	eighths := int(math.Ceil(value / largest * barWidth * 8))
	return strings.Repeat("█", eighths/8) + partialBlocks[eighths%8]
}
