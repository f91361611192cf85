package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inlay-go/inlay/internal/fault"
	"github.com/inlay-go/inlay/internal/text"
)

const (
	statusError    = 1
	statusUsage    = 2
	statusFindings = 3
)

// exitError is an error with the status that it ends the command with. Without a cause, nothing is printed.
type exitError struct {
	status int
	cause  error
}

func (e *exitError) Error() string { return fmt.Sprint(e.cause) }
func (e *exitError) Unwrap() error { return e.cause }

// errFindings ends a command that has printed its findings.
var errFindings = &exitError{status: statusFindings}

// usageError reports a command line that could never work, whatever the files hold.
func usageError(format string, args ...any) error {
	return &exitError{statusUsage, fmt.Errorf(format, args...)}
}

// markFailures tells the errors of a command's work from cobra's own, which are all about usage.
func markFailures(cmd *cobra.Command) {
	work := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := work(cmd, args)
		if _, marked := errors.AsType[*exitError](err); err == nil || marked {
			return err
		}
		return &exitError{statusError, err}
	}
}

// conclude prints what went wrong, if anything, and returns the exit status.
func conclude(cmd *cobra.Command, err error) int {
	if err == nil || errors.Is(err, errClosedPipe) {
		return 0
	}
	exit, marked := errors.AsType[*exitError](err)
	if !marked {
		exit = &exitError{statusUsage, err}
	}
	if exit.cause != nil {
		note("%s", strings.TrimSpace(withFlagNames(err)))
	}
	if exit.status == statusUsage {
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	}
	return exit.status
}

// note prints a message on stderr. Files choose parts of it, so control characters are escaped.
func note(format string, args ...any) {
	lines := strings.Split(fmt.Sprintf(format, args...), "\n")
	for i, line := range lines {
		cells := strings.Split(line, "\t")
		for j, cell := range cells {
			cells[j] = text.Printable(cell)
		}
		lines[i] = strings.Join(cells, "\t")
	}
	if barShown.Load() {
		fmt.Fprint(os.Stderr, eraseLine)
	}
	fmt.Fprintln(os.Stderr, "inlay:", strings.Join(lines, "\n"))
}

// optionFlags holds the flag for each library option that an error can name.
var optionFlags = map[string]string{
	"BatchSize":       "--batch-size",
	"Dictionaries":    "--dictionaries",
	"Int96Unit":       "--int96-unit",
	"MaxBlockSize":    "--max-block-size",
	"MaxFileSize":     "--max-file-size",
	"MaxFilterDepth":  "--max-filter-depth",
	"MaxFooterSize":   "--max-footer-size",
	"MaxRecursion":    "--max-recursion",
	"MaxSchemaDepth":  "--max-schema-depth",
	"StringViews":     "--string-views",
	"StringsAsBinary": "--strings-as-binary",
}

// optionOrQuote also matches quoted text, which is the user's own and stays as it is.
var optionOrQuote = regexp.MustCompile(`"[^"\n]*"|\b(?:inlay\.)?([A-Z]\w+)\b(?:\(\))?`)

// withFlagNames words an error for the command line, where the library's options are flags.
func withFlagNames(err error) string {
	message, place := err.Error(), ""
	if located, ok := errors.AsType[*fault.Error](err); ok {
		if before, found := strings.CutSuffix(message, located.Unwrap().Error()); found {
			message, place = message[len(before):], before
		}
	}
	return place + optionOrQuote.ReplaceAllStringFunc(message, func(match string) string {
		if flag, ok := optionFlags[optionOrQuote.FindStringSubmatch(match)[1]]; ok {
			return flag
		}
		return match
	})
}
