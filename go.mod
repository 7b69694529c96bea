module github.com/plearn/plearn

go 1.26.0

require gonum.org/v1/gonum v0.18.0
