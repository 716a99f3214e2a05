// Package scenario holds only tests. They replay ad-serving traffic through a real server: the
// how-tos in docs/howto, and the ways in which pacing is known to go wrong in the field.
//
// By default they run scaled down. The figures in the docs come from -full, and -data names a
// folder of public data sets for those that can use one.
package scenario
