"""Solves a Markdown sheet from its text alone, with the textbook's formulas. It imports nothing of netdsl."""

import math
import re

NUMBER = r"-?[\d.]+(?:\\cdot10\^-\d+)?"
BLANK = r"\_" * 8


def flattened(sheet):
    r"""`$w_{h_{1} , x_{1}}$` becomes `$w_h_1,x_1$`, and the neuron `map_{1,2}` becomes `map_1.2`."""

    def flat(formula):
        text = re.sub(r"\\mathit|\\operatorname|\\bigg[lr]| ", "", formula[0])
        return re.sub(r"[{}]", "", re.sub(r"_\{(\d),(\d)\}", r"_\1.\2", text))

    return re.sub(r"\$.*?\$", flat, sheet)


def number(text):
    return float(text.replace(r"\cdot10^", "e"))


def tables(sheet):
    rows = [
        [cell.strip(" $") for cell in line.split("|")[1:-1]] for line in re.findall(r"^\|.*", sheet, re.M)
    ]
    return rows[0], rows[2:]


class Student:
    """With `decimals`, each result is rounded before it is used."""

    def __init__(self, sheet, decimals=None):
        self.sheet = sheet = flattened(sheet)
        self.r = (lambda x: round(x, decimals)) if decimals else (lambda x: x)
        self.values = {
            name: number(value) for name, value in re.findall(rf"\$(\S+)\$ = \${f'({NUMBER})'}\$", sheet)
        }
        self.sources = {}
        for name in self.values:
            if link := re.fullmatch("w_(.+),(.+)", name):
                self.sources.setdefault(link[1], []).append(link[2])
        self.function = {
            n: line for ns, line in re.findall(r"- For \$(\S+)\$: (.*)", sheet) for n in ns.split(",")
        }
        self.outputs = [n for n in self.sources if not any(n in ones for ones in self.sources.values())]
        held = re.search(r"stay as they are: \$(.*)\$", sheet)
        self.learned = [name for name in self.values if not (held and f"{name}," in f"{held[1]},")]
        self.memory = {name: {} for name in self.values}
        self.updates = self.presented = 0
        self.patterns = len(tables(sheet)[1])

    def find(self, before, default=None):
        found = re.search(f"{before}({NUMBER})", self.sheet)
        return number(found[1]) if found else default

    def forward(self, inputs):
        net, out, r = {}, dict(inputs), self.r
        for n, sources in self.sources.items():
            pairs, line = [(self.values[f"w_{n},{j}"], out[j]) for j in sources], self.function[n]
            if "(x_j-w_ij)^2" in line:
                net[n] = r(sum((x - w) ** 2 for w, x in pairs))
            else:
                own = self.values.get(f"b_{n}", 0) - self.values.get(rf"\theta_{n}", 0)
                net[n] = r(round(sum(w * x for w, x in pairs) + own, 13))
            out[n] = r(self.output(line, net[n]))
        pool = self.outputs
        if "runs over" in self.function[pool[0]]:
            out |= {n: r(math.exp(net[n]) / sum(math.exp(net[k]) for k in pool)) for n in pool}
        if "smallest" in self.function[pool[0]]:
            out |= {n: float(n == min(pool, key=net.get)) for n in pool}
        return net, out

    @staticmethod
    def output(line, net):
        if gate := re.search(r"o_i=1\$ if \$net_i(\\geq|>)0\$, otherwise \$o_i=(-1|0)", line):
            return 1.0 if net > 0 or (net == 0 and gate[1] != ">") else float(gate[2])
        if "1+e^-net_i" in line:
            return 1 / (1 + math.exp(-net))
        return math.tanh(net) if "tanh" in line else max(0, net) if "max(0" in line else net

    def backward(self, net, out, target):
        delta, crossed = {}, r"ln(o_i)" in self.sheet
        for n in reversed(self.sources):
            line, o = self.function[n], out[n]
            slope = o * (1 - o) if "1+e^" in line else 1 - o * o if "tanh" in line else 1
            slope = float(net[n] > 0) if "max(0" in line else slope
            slope += self.find(r"Add \$", 0) if "tanh" in line or "1+e^" in line else 0
            if n in target:
                delta[n] = self.r((o - target[n]) * (1 if crossed else slope))
            else:
                delta[n] = self.r(
                    slope * self.r(sum(d * self.values.get(f"w_{k},{n}", 0) for k, d in delta.items()))
                )
        if crossed:
            return delta, -sum(y * math.log(out[n]) for n, y in target.items() if y)
        return delta, sum((out[n] - y) ** 2 for n, y in target.items()) / 2

    def present(self, inputs, target, sums):
        """The pattern's results by their labels. Adds its share of g, or of Δw, to `sums`."""
        net, out = self.forward(inputs)
        results = {f"net_{n}": net[n] for n in net} | {f"o_{n}": out[n] for n in net}
        if "for the gradient" in self.sheet:
            delta, results["E"] = self.backward(net, out, target)
            results |= {rf"\delta_{n}": delta[n] for n in delta}
        warmth = math.exp(-(self.presented // self.patterns) / self.find(r"e\^-t/", math.inf))
        rate, self.warmth, self.presented = self.find("rate=", 0) * warmth, warmth, self.presented + 1
        for name in self.learned if "## Task\n\nWork out" not in self.sheet else ():
            n, _, source = name.partition("_")[2].partition(",")
            x, w = out.get(source, 1.0), self.values[name]
            if "for the gradient" in self.sheet:
                share = delta[n] * x
            elif "perceptron rule" in self.sheet:
                x -= w * (-1 if "theta" in name else 1) if r"(x_j-w_ij)" in self.sheet else 0
                share = rate * x * ((out[n] < target[n]) - (out[n] > target[n]))
            elif "delta rule" in self.sheet:
                share = rate * self.r((target[n] or -("counts as" in self.sheet)) - net[n]) * x
            elif "Oja" in self.sheet:
                share = rate * out[n] * (x - out[n] * w)
            elif "Hebb" in self.sheet:
                share = rate * x * target[n]
            elif "Competitive" in self.sheet:
                share = rate * (x - w) if out[n] else -self.find(r"multiplied by \$1-", 0) * w
            else:
                results[f"d_{n}"] = d = self.steps(n, max(self.outputs, key=out.get))
                share = self.r(rate * math.exp(-(d**2) / self.find(r"\\sigma=") ** 2 / warmth)) * (x - w)
            sums[name] = sums.get(name, 0) + share
        return results

    def steps(self, *neurons):
        rows = [row.split(",") for row in re.findall(r"of the map: \$(.*)\$", self.sheet)]
        a, b = ((i, row.index(n)) for n in neurons for i, row in enumerate(rows) if n in row)
        return abs(a[0] - b[0]) + abs(a[1] - b[1])

    def move(self, g, memory):
        rate, last_g, last = self.find("rate="), memory.get("g", 0), memory.get("move", 0)
        memory["g"] = g
        if "RPROP" in self.sheet:
            step = memory.get("step", self.find(r"at first \$\\Delta="))
            if g * last_g < 0:
                memory["step"], memory["g"] = step * self.find(r"max\("), 0
                return -last if r"=-\Deltaw^\prime" in self.sheet else 0
            memory["step"] = step = step * self.find(r"min\(") if g * last_g > 0 else step
            return -math.copysign(step, g) if g else 0
        if "SuperSAB" in self.sheet:
            own = memory.get("rate", rate)
            if g * last_g < 0:
                memory.update(rate=own * self.find(r"rate\\gets"), g=0, undone=True)
                return -last
            memory["rate"] = own = own * self.find(r"min\(") if g * last_g > 0 else own
            return -own * g + self.find(r"\\cdotg\+") * (0 if memory.pop("undone", False) else last)
        if "Quickprop" in self.sheet:
            mu = self.find(r"\\mu=")
            steep = g * last_g > 0 and abs(g) > abs(last_g) * mu / (1 + mu)
            move = mu * last if steep else last * g / (last_g - g) if g != last_g else 0
            return move - rate * g * (last == 0 or g * last < 0)
        if "Adam" in self.sheet:
            b1, b2, t = self.find(r"\$m="), self.find(r"\$v="), self.updates
            memory["m"] = m = b1 * memory.get("m", 0) + (1 - b1) * g
            memory["v"] = v = b2 * memory.get("v", 0) + (1 - b2) * g * g
            return -rate * m / (1 - b1**t) / (math.sqrt(v / (1 - b2**t)) + self.find(r"\^t\+"))
        return -rate * self.warmth * g + self.find("momentum=", 0) * last

    def update(self, sums, patterns):
        results = {}
        self.updates += 1
        decay = re.search(rf"2\\cdot({NUMBER})\\cdot(?:w\\cdot\\dfracn|\\dfracw)(\d+)", self.sheet)
        if re.search("(mean|averaged) over the patterns", self.sheet):
            sums, patterns = {name: total / patterns for name, total in sums.items()}, 1
        for name, total in sums.items():
            fading = 2 * number(decay[1]) * self.values[name] * patterns / int(decay[2]) if decay else 0
            fading *= name.startswith("w")
            if "for the gradient" in self.sheet:
                results[f"g_{name.partition('_')[2]}"] = g = self.r(total + fading)
                total = self.memory[name]["move"] = self.r(self.move(g, self.memory[name]))
            else:
                total = self.r(total - self.find("rate=") * fading)
            results[rf"\Delta{name}"] = change = -total if "theta" in name else total
            results[name] = self.values[name] = self.r(self.values[name] + change)
        return results

    def pattern(self, header, row):
        cells = [
            (head, number(cell)) for head, cell in zip(header, row, strict=True) if re.fullmatch(NUMBER, cell)
        ]
        targets = [value for head, value in cells if head.startswith("target")]
        return dict(cells), dict(zip(self.outputs, targets, strict=False))

    def solve(self):
        """A number for each blank, in their order."""
        header, rows = tables(self.sheet)
        answers, sums, count = [], {}, 0
        if "Fill in the table" in self.sheet:
            for row in rows[1:]:
                results, count = self.present(*self.pattern(header, row), sums), count + 1
                if row[-1]:
                    results |= self.update(sums, count)
                    sums, count = {}, 0
                answers += [results[head] for head, cell in zip(header, row, strict=True) if cell == BLANK]
            return answers
        for part in self.sheet.partition("## Task")[2].split("### "):
            if labels := re.findall(rf"\$(\S+)\$ = {re.escape(BLANK)}", part):
                heading = part.partition("\n")[0].lower()
                if "new values" in heading:
                    results, sums, count = self.update(sums, count), {}, 0
                else:
                    row = rows[int(heading.split()[-1]) - 1 if "pattern" in heading else 0]
                    results, count = self.present(*self.pattern(header, row), sums), count + 1
                answers += [results[label] for label in labels]
        return answers
