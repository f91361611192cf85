package audit_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/inlay-go/inlay/audit"
)

func ExampleCheckFile() {
	for finding, err := range audit.CheckFile(context.Background(), "../examples/hidden-nan.parquet") {
		if err != nil {
			log.Fatal(err)
		}
		witness, rows := finding.Witness()
		fmt.Printf("%v\n  %s loses %d\n", finding, witness, rows)
	}
	// Output:
	// hidden-nan: x: row group 0: the footer has the maximum 3.0 and no nan_count, but there are NaNs
	//   x > 3.0 loses 1
	// hidden-nan: x: row group 0, page 0: the column index has the maximum 3.0 and no nan_count, but there are NaNs
	//   x > 3.0 loses 1
}

func ExampleRepairFile() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	notes, err := audit.RepairFile(context.Background(), "../examples/hidden-nan.parquet", filepath.Join(folder, "cured.parquet"))
	fmt.Println(notes, err)
	// Output:
	// [column x, in 1 of 1 row groups: it holds NaNs, so it gets no bounds there unless it is given the total order] <nil>
}
