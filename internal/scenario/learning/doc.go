// Package learning holds only tests. They check what a session learns from outcomes alone. That
// takes many rounds, so they drive its state machine directly, with no store behind it.
package learning
