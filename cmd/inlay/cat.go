package main

import (
	"context"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/spf13/cobra"

	"github.com/inlay-go/inlay/internal/format"
	"github.com/inlay-go/inlay/internal/scan"
	"github.com/inlay-go/inlay/internal/text"
)

const (
	tableFormat = "table"
	jsonlFormat = "jsonl"
	headRows    = 10
)

func catCommand() *cobra.Command {
	return rowsCommand(&cobra.Command{
		Use:   "cat INPUT...",
		Short: "Print rows",
		Long:  "Cat prints rows: as a table on a terminal, and as JSON Lines in a pipe.",
		Example: `  inlay cat examples/sensors.parquet
  inlay cat orders.parquet --columns id,customer.name --where "any(items, i -> i.qty > 1)"
  inlay cat orders.parquet --format csv --excel > orders.csv
  cat orders.parquet | inlay cat - --limit 5`,
	}, format.Opt[int64]{})
}

func headCommand() *cobra.Command {
	return rowsCommand(&cobra.Command{
		Use:   "head INPUT...",
		Short: "Print the first rows",
		Long:  "Head is cat with a limit of 10 rows, unless --limit sets another.",
		Example: `  inlay head examples/sensors.parquet
  inlay head orders.parquet -n 3 --where "total is nan"`,
	}, format.Some[int64](headRows))
}

func rowsCommand(cmd *cobra.Command, limit format.Opt[int64]) *cobra.Command {
	var selection selectionFlags
	var output outputFlags
	selection.scan.Limit = limit
	output.registerPrinting(cmd)
	selection.register(cmd)
	cmd.Args = wantArgs("INPUT...")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := output.settlePrinting(); err != nil {
			return err
		}
		input, options, err := selection.openToRead(cmd.Context(), args)
		if err != nil {
			return err
		}
		defer input.Close()
		rows, err := input.ScanSchema(options)
		if err != nil {
			return err
		}
		to, err := output.print(cmd.Context(), rows)
		if err != nil {
			return err
		}
		if err := copyRows(cmd.Context(), input, options, to); err != nil {
			return err
		}
		return printMetrics(options)
	}
	return cmd
}

// registerPrinting adds the flags of commands that print rows.
func (out *outputFlags) registerPrinting(cmd *cobra.Command) {
	inSection(cmd, "Output", func() {
		choiceFlag(cmd, &out.format, "format", "what to print (default table on a terminal, else jsonl)", tableFormat, jsonlFormat, "csv", "tsv", "arrow")
		out.registerExcel(cmd)
	})
}

// settlePrinting chooses the format if no flag did, and checks that it suits stdout.
func (out *outputFlags) settlePrinting() error {
	switch {
	case out.format != "":
	case out.excel:
		out.format = "csv"
	case isTerminal(os.Stdout):
		out.format = tableFormat
	default:
		out.format = jsonlFormat
	}
	if out.format == tableFormat && out.excel {
		return usageError("--excel is for CSV, and the output is a table")
	}
	if out.format == tableFormat {
		return nil
	}
	_, err := out.formatOf("-")
	return err
}

func (out *outputFlags) print(ctx context.Context, rows *arrow.Schema) (sink, error) {
	if out.format == tableFormat {
		return text.NewTable(stdout, rows, styleOf(os.Stdout))
	}
	return out.create(ctx, "-", rows)
}

// copyRows scans a table into a sink, which it closes, or aborts if anything fails.
func copyRows(ctx context.Context, from table, options *scan.Options, to sink) error {
	defer to.Abort()
	for batch, err := range from.Scan(ctx, options) {
		if err == nil {
			err = to.Write(batch)
		}
		if err != nil {
			return err
		}
	}
	return to.Close()
}
