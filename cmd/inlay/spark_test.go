//go:build unix

package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/inlay-go/inlay/internal/testkit"
)

func TestAChildOfSparkEndsWithItsParent(t *testing.T) {
	needCommand(t)
	child := exec.CommandContext(t.Context(), "inlay", "spark", "run")
	lifeline, _ := child.StdinPipe()
	rows, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	// Far more than a pipe holds, so that the child is stuck in a write.
	inputs := slices.Repeat([]string{filepath.Join(testkit.Root(t), "examples", "sensors.parquet")}, 50)
	if err := json.NewEncoder(lifeline).Encode(append([]string{"cat"}, inputs...)); err != nil {
		t.Fatal(err)
	}
	if _, err := rows.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	lifeline.Close()
	if err := child.Wait(); child.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGTERM {
		t.Errorf("the child ended with %v", err)
	}
}
