package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestProgressIsDrawnAndErased(t *testing.T) {
	var screen strings.Builder
	totals := make(chan int64)
	stop := drawProgress(&screen, func() (int64, int64, string) { return 50, <-totals, "50 rows" })
	totals <- 0 // not known yet
	totals <- 200
	close(totals)
	stop()
	stop()
	if !regexp.MustCompile(`50 rows.* 25% \|█+ +\|.*50 rows.*\r\x1b\[K$`).MatchString(screen.String()) {
		t.Errorf("drew %q", screen.String())
	}
}
