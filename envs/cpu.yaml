dependencies: []
