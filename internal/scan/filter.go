package scan

import "github.com/inlay-go/inlay/internal/predicate"

// FilterOptions says which rows a scan keeps.
type FilterOptions = predicate.Filter
