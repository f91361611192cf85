package main

func init() {
	cores := func(file string) Workload {
		scan := scanning(file, query{}, tuned...)
		return Workload{Name: "cores-" + file, About: "All of " + file, Files: []string{file}, Ratio: "Speed-up", Contenders: []Contender{
			{Name: "1 core", Role: Peer, Prepare: scan, Env: []string{"GOMAXPROCS=1"}},
			{Name: "2 cores", Role: Subject, Prepare: scan, Env: []string{"GOMAXPROCS=2"}},
		}}
	}
	tenfold := func(what, about string) Workload {
		large := "mixed-" + what
		return Workload{Name: "tenfold-" + what, About: about, Files: []string{"mixed", large}, Ratio: "Growth", Uneven: what != "columns",
			Contenders: []Contender{
				{Name: "usual", Role: Subject, Prepare: scanning("mixed", query{}, tuned...)},
				{Name: "tenfold", Role: Peer, Prepare: scanning(large, query{}, tuned...)},
			}}
	}
	register(Group{
		Name: "scaling", Order: 5,
		About: "Tuned reads by inlay alone: on two cores against one, and on ten times a file of 8 columns and 4 row groups, " +
			"where a growth of 10 is linear.",
		Workloads: []Workload{
			cores("sales"), cores("sales-zstd"), cores("readings"), cores("visits"), cores("baskets"), cores("traces"),
			tenfold("rows", "Row groups ten times as long"),
			tenfold("columns", "80 columns"),
			tenfold("groups", "40 row groups"),
		},
	})
}
