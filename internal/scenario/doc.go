// Package scenario holds only tests. They replay ad-serving traffic through the API: the
// how-tos in docs/howto, and the ways in which pacing is known to go wrong in the field.
//
// By default the how-tos run scaled down. Each page gives the flags that its figures come from.
package scenario
