module github.com/plearn/plearn

go 1.26.0
