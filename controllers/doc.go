// Package controllers connects snug's decisions to the API server.
// A reconciler reads, calls pure functions, and writes.
package controllers
