package main

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/spf13/cobra"
)

func countCommand() *cobra.Command {
	var selection selectionFlags
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "count INPUT...",
		Short: "Count rows",
		Long:  "Count prints the number of rows that cat would. It reads no page that statistics can answer for.",
		Example: `  inlay count examples/sensors.parquet
  inlay count orders.parquet --where "total > 100" --metrics`,
		Args: wantArgs("INPUT..."),
		RunE: func(cmd *cobra.Command, args []string) error {
			input, options, err := selection.openToRead(cmd.Context(), args)
			if err != nil {
				return err
			}
			defer input.Close()
			count, err := input.Count(cmd.Context(), options)
			if err != nil {
				return err
			}
			if err := printCount(cmd, &output, count); err != nil {
				return err
			}
			return printMetrics(options)
		},
	}
	inSection(cmd, "Output", func() {
		choiceFlag(cmd, &output.format, "format", "a bare number, or for csv, tsv and arrow one row with the column count", printFormats...)
	})
	selection.register(cmd)
	return cmd
}

func printCount(cmd *cobra.Command, output *outputFlags, count int64) error {
	if output.format == "" || output.format == tableFormat || output.format == jsonlFormat { // a number is a line of JSON
		_, err := fmt.Fprintln(stdout, count)
		return err
	}
	rows := arrow.NewSchema([]arrow.Field{{Name: "count", Type: arrow.PrimitiveTypes.Int64}}, nil)
	builder := array.NewRecordBuilder(memory.DefaultAllocator, rows)
	builder.Field(0).(*array.Int64Builder).Append(count)
	to, err := output.print(cmd.Context(), rows)
	if err != nil {
		return err
	}
	defer to.Abort()
	if err := to.Write(builder.NewRecordBatch()); err != nil {
		return err
	}
	return to.Close()
}
