// Package replay plays a trace to competing policies, and scores them against the hindsight optimum.
//
// A Campaign binds a session to a trace. Compare then makes one pass over it to find the optimum,
// and one in which all contenders play the same rounds, so memory does not grow with the trace.
package replay
