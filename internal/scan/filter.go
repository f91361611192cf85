package scan

// FilterOptions says which rows a scan keeps.
type FilterOptions struct{}
