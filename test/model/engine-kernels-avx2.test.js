// The same products without AVX-512, on a processor that has it. libtorch reads this when it loads.
if (process.arch === "x64") process.env.ATEN_CPU_CAPABILITY = "avx2";
await import("./engine-kernels.test.js");
