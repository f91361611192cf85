package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/cpu"
)

// Setup is where and with what the results were measured.
type Setup struct {
	Date     string
	Hardware string
	Versions []string
}

var goPeers = map[string]string{
	"github.com/apache/arrow-go/v18":   "arrow-go",
	"github.com/parquet-go/parquet-go": "parquet-go",
}

func (s *Session) setup(ctx context.Context) (Setup, error) {
	setup := Setup{Date: time.Now().Format(time.DateOnly), Hardware: hardware()}
	revision := "of an unknown commit"
	if printed, err := output(exec.CommandContext(ctx, "git", "describe", "--always", "--dirty")); err == nil {
		revision = strings.TrimSpace(string(printed))
	}
	setup.Versions = []string{"inlay " + revision, "Go " + strings.TrimPrefix(runtime.Version(), "go")}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if name, isPeer := goPeers[module.Path]; isPeer {
				setup.Versions = append(setup.Versions, name+" "+strings.TrimPrefix(module.Version, "v"))
			}
		}
	}
	printed, err := output(s.python(ctx, "versions.py"))
	if err != nil {
		return setup, fmt.Errorf("set INLAY_PYTHON to a Python that has the packages of bench/python/requirements.txt: %w", err)
	}
	var native []string
	err = json.Unmarshal(printed, &native)
	setup.Versions = append(setup.Versions, native...)
	return setup, err
}

func hardware() string {
	parts := []string{fmt.Sprintf("%d cores", runtime.GOMAXPROCS(0))}
	if name := systemFact("/proc/cpuinfo", "model name", "machdep.cpu.brand_string"); name != "" {
		parts[0] += " of " + name
	}
	if family := systemFact("/proc/cpuinfo", "cpu family", ""); family != "" {
		parts[0] += " (family " + family + ")"
	}
	switch {
	case cpu.X86.HasAVX512:
		parts = append(parts, "AVX-512")
	case cpu.X86.HasAVX2:
		parts = append(parts, "AVX2")
	}
	if kib, err := strconv.ParseFloat(strings.TrimSuffix(systemFact("/proc/meminfo", "MemTotal", ""), " kB"), 64); err == nil {
		parts = append(parts, fmt.Sprintf("%.0f GiB of memory", kib/(1<<20)))
	}
	return strings.Join(append(parts, runtime.GOOS+"/"+runtime.GOARCH), ", ")
}

// systemFact returns an entry of a Linux file or else a sysctl value, or "".
func systemFact(file, key, sysctl string) string {
	text, _ := os.ReadFile(file)
	if match := regexp.MustCompile(`(?m)^` + key + `\s*:\s*(.+)$`).FindSubmatch(text); match != nil {
		return string(match[1])
	}
	if runtime.GOOS != "darwin" || sysctl == "" {
		return ""
	}
	printed, _ := output(exec.Command("sysctl", "-n", sysctl))
	return strings.TrimSpace(string(printed))
}
