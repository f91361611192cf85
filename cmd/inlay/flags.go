package main

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/inlay-go/inlay/internal/parquet/schema"
)

// flagValue adapts a parsing function to the flag package. Its errors are usage errors.
type flagValue struct {
	kind string
	set  func(string) error
}

func (v flagValue) String() string        { return "" }
func (v flagValue) Type() string          { return v.kind }
func (v flagValue) Set(text string) error { return v.set(text) }

// funcFlag adds a flag that calls set for each use. kind names its value in help.
func funcFlag(cmd *cobra.Command, name, kind, usage string, set func(string) error) {
	cmd.Flags().VarP(flagValue{kind, set}, name, shorthands[name], usage)
}

var shorthands = map[string]string{"columns": "c", "where": "w", "limit": "n"}

// choiceFlag adds a flag whose value is one of a few words.
func choiceFlag(cmd *cobra.Command, value *string, name, usage string, choices ...string) {
	wordFlag(cmd, name, usage, choices, func(i int) { *value = choices[i] })
}

// wordFlag is choiceFlag for callers that want the word's index.
func wordFlag(cmd *cobra.Command, name, usage string, choices []string, set func(int)) {
	kind := strings.Join(choices, "|")
	if len(kind) > longestKind {
		kind = "NAME"
		usage += ": " + strings.Join(choices, ", ")
	}
	funcFlag(cmd, name, kind, usage, func(text string) error {
		i, err := choose(text, choices)
		if err != nil {
			return err
		}
		set(i)
		return nil
	})
	completeFlag(cmd, name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// longestKind keeps the flags' column of help narrow.
const longestKind = 21

func choose(text string, choices []string) (int, error) {
	if i := slices.Index(choices, strings.ToLower(text)); i >= 0 {
		return i, nil
	}
	last := len(choices) - 1
	return 0, fmt.Errorf("want %s or %s", strings.Join(choices[:last], ", "), choices[last])
}

// registerCompletion keeps the command in a map of cobra's for good, so a test that builds very many replaces it.
var registerCompletion = (*cobra.Command).RegisterFlagCompletionFunc

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	_ = registerCompletion(cmd, name, complete) // fails only if the flag was not added
}

// countFlag adds a flag for a whole number of at least floor.
func countFlag[N int | int64](cmd *cobra.Command, value *N, name string, floor int, usage string) {
	onCount(cmd, name, floor, usage, func(n N) { *value = n })
}

// onCount is countFlag for a flag that acts only if it is given.
func onCount[N int | int64](cmd *cobra.Command, name string, floor int, usage string, use func(N)) {
	funcFlag(cmd, name, "N", usage, func(text string) error {
		n, err := parseCount(text, N(floor))
		if err != nil {
			return err
		}
		use(n)
		return nil
	})
}

// adding returns a function that makes a library option of a flag's value, and adds it to a list.
func adding[V, O any](options *[]O, option func(V) O) func(V) {
	return func(value V) { *options = append(*options, option(value)) }
}

func parseCount[N int | int64](text string, floor N) (N, error) {
	n, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
	overflows := int64(N(n)) != n // where int has 32 bits
	if err != nil || overflows || n < int64(floor) {
		return 0, fmt.Errorf("want a whole number of at least %d", floor)
	}
	return N(n), nil
}

// sizeFlag adds a flag for a number of bytes, such as 4096, 64KiB or 1.5GB.
func sizeFlag[N int | int64](cmd *cobra.Command, value *N, name, usage string) {
	onSize(cmd, name, usage, func(bytes int64) { *value = N(bytes) })
}

// onSize is sizeFlag for a flag that acts only if it is given.
func onSize(cmd *cobra.Command, name, usage string, use func(bytes int64)) {
	funcFlag(cmd, name, "SIZE", usage, func(text string) error {
		bytes, err := parseSize(text)
		if err != nil {
			return err
		}
		use(bytes)
		return nil
	})
}

var sizeUnits = map[string]int64{
	"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
	"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
}

var errBadSize = errors.New("want a size above zero, such as 4096, 64KiB or 1.5GB")

func parseSize(text string) (int64, error) {
	number := strings.TrimRightFunc(text, unicode.IsLetter)
	unit, known := sizeUnits[strings.ToLower(text[len(number):])]
	number = strings.TrimSpace(number)
	if !known || strings.Trim(number, "0123456789.") != "" {
		return 0, errBadSize
	}
	// A fraction multiplies exactly, where a float could make 0.1GB a byte short.
	size, ok := new(big.Rat).SetString(number)
	if !ok {
		return 0, errBadSize
	}
	size.Mul(size, big.NewRat(unit, 1))
	bytes := new(big.Int).Quo(size.Num(), size.Denom())
	if bytes.Sign() <= 0 || bytes.Cmp(big.NewInt(math.MaxInt)) > 0 {
		return 0, errBadSize
	}
	return bytes.Int64(), nil
}

// columnsFlag adds a flag for column paths, given with commas between them or by repeating the flag.
func columnsFlag(cmd *cobra.Command, paths *[]string, name, usage string) {
	listFlag(cmd, name, "COLUMNS", usage, func(path string) error {
		*paths = append(*paths, path)
		if strings.Contains(path, ":") {
			return nil // only the schema tells a name with a colon from a path inside a Variant
		}
		_, err := schema.ParsePath(path)
		return err
	})
	completeFlag(cmd, name, completeColumns)
}

// listFlag adds a flag that calls add for each of the items between its commas.
func listFlag(cmd *cobra.Command, name, kind, usage string, add func(item string) error) {
	funcFlag(cmd, name, kind, usage, func(text string) error {
		for _, item := range splitOutsideQuotes(text, ',') {
			if item == "" {
				return errors.New("an item of the list is empty")
			}
			if err := add(item); err != nil {
				return err
			}
		}
		return nil
	})
}

// splitOutsideQuotes splits text at each separator that is not inside a quoted name, and trims the parts.
func splitOutsideQuotes(text string, separator byte) (parts []string) {
	start := 0
	quoted := false
	for i := range len(text) {
		if text[i] == '"' {
			quoted = !quoted
		} else if text[i] == separator && !quoted {
			parts = append(parts, strings.TrimSpace(text[start:i]))
			start = i + 1
		}
	}
	return append(parts, strings.TrimSpace(text[start:]))
}

// wantArgs checks the number of arguments against their names. A name that ends in "..." may repeat.
func wantArgs(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < len(names) {
			return fmt.Errorf("%s needs %s", cmd.Name(), strings.Join(names, " and "))
		}
		repeats := slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, "...") })
		if len(args) > len(names) && !repeats {
			return fmt.Errorf("%s takes only %s, and %q is one too many", cmd.Name(), strings.Join(names, " and "), args[len(names)])
		}
		return nil
	}
}
