package main

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
)

func init() {
	workload := doubles{
		name: "t.parquet", format: "parquet", count: 20_000_000, write: writeParquet, peer: "pandas", imports: "import pandas as pd, pyarrow",
		check: "pd.testing.assert_frame_equal(pd.read_parquet('b/t.parquet'), pd.read_parquet('a/t.parquet'), rtol=1e-9)",
	}
	register("parquet", "20 million doubles a side under one tolerance, beside pandas", func(b *bench) error {
		if exec.Command(*sciencePython, "-c", workload.imports).Run() == nil {
			return workload.run(b)
		}
		fmt.Println("  not run, since pyarrow writes its files; see -python")
		return nil
	})
}

// toParquet turns doubles into a table of 20 columns, with pyarrow's own choice of encodings and compression.
const toParquet = `
import sys, numpy as np, pyarrow as pa, pyarrow.parquet as pq
schema = pa.schema([(f"c{i}", pa.float64()) for i in range(20)])
with pq.ParquetWriter(sys.stdout.buffer, schema) as writer:
    while data := sys.stdin.buffer.read(8 * 20 << 20):
        writer.write_table(pa.table(list(np.frombuffer(data, "<f8").reshape(20, -1)), schema=schema))
`

// writeParquet leaves a failure to the comparison, which then finds a damaged file.
func writeParquet(w *bufio.Writer, count int, next func() float64) {
	numbers, sink := io.Pipe()
	defer numbers.Close()
	go func() {
		buffered := bufio.NewWriterSize(sink, 1<<20)
		for range count {
			buffered.Write(binary.LittleEndian.AppendUint64(buffered.AvailableBuffer(), math.Float64bits(next())))
		}
		sink.CloseWithError(buffered.Flush())
	}()
	python := exec.Command(*sciencePython, "-c", toParquet)
	python.Stdin, python.Stdout, python.Stderr = numbers, w, os.Stderr
	if err := python.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "pyarrow:", err)
	}
}
