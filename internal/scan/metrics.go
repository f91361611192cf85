package scan

// Metrics gathers what scans cost.
type Metrics struct{}
