"""Models to set exams from."""

MODELS = {
    "perceptron": "input x1, x2\noutput y: step\nx1, x2 -> y\ndata from and\nlearn perceptron: rate 0.5",
    "delta": """input x[3]
        output y: linear
        x -> y
        data { 1 0.5 -1 -> 2
               0 2 1 -> -1 }
        learn delta: rate 0.1""",
    "logistic": """title "One step of backpropagation"
        input x[2]
        hidden h[2]: logistic
        output y: logistic
        x -> h -> y
        data { 1 0.5 -> 1
               -1 1 -> 0 }
        learn backprop: rate 0.5""",
    "softmax": """input x[2]
        hidden h[2]: relu, bias 0.5
        output y[3]: softmax, bias 0
        x -> h -> y
        data { 1 2 -> 0 1 0
               -1 1 -> 1 0 0 }
        learn backprop: rate 0.1""",
    "rprop": """input x[2]
        hidden h[2]: tanh
        output y: linear
        x -> h -> y
        data { 1 0.5 -> 1
               -1 1 -> 0 }
        learn rprop""",
    "hebb": """input x[3]
        output y[2]: sign
        x -> y
        data { 1 -1 1 -> 1 -1
               -1 -1 1 -> -1 -1 }
        learn hebb: rate 0.5""",
    "kohonen": """input x[2]
        output map[2, 3]: winner
        x -> map
        data from uniform: count 50
        learn kohonen: rate 0.5, radius 1, cooling 10""",
}
