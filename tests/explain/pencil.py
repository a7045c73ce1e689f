"""A reader of traces who has only the printed text and a calculator."""

import math
import re
from decimal import Decimal

NUMBER = r"\d+(?:\.\d+)?(?:e-?\d+)?"
_RESULT = re.compile(rf"−?({NUMBER})")
_REMARK = re.compile(r" +\[[^\[\]]*(?:\[[\d,]+\][^\[\]]*)*\]")
_PLAIN = {"0", "1", "2", "0.5", "25", "1e-300"}  # the formulas' own numbers
_SIGNS = {
    "−": "-",
    "·": "*",
    "½": "0.5",
    "²": "**2",
    "e^": "exp",
    "^": "**",
    "√": "sqrt",
    "≥": ">=",
    "≤": "<=",
}
_KEYS = {
    "exp": lambda x: math.exp(x) if x < 709 else math.inf,
    "sign": lambda x: (x > 0) - (x < 0),
    "ln": math.log,
    "sqrt": math.sqrt,
    "tanh": math.tanh,
}


def calculate(formula):
    formula = re.sub(r"\|([^|]*)\|", r"abs(\1)", formula)
    for sign, key in _SIGNS.items():
        formula = formula.replace(sign, key)
    return eval(formula, dict(_KEYS))


def unwrapped(lines):
    """A line that stands further in than the steps of the one before goes on with it."""
    joined, margin = [], math.inf
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if indent >= margin:
            joined[-1] += "  " * joined[-1].endswith((",", ";")) + " " + line.strip()
        else:
            joined.append(line)
            first = re.search(r"(?:scaled )?\S+ = ", line)
            margin = first.start() + 4 if first else math.inf
    return joined


def with_points(line):
    """From decimal commas. The indices of a name keep theirs."""
    line = re.sub(r"\[[\d,]+\]|(?<=[0-9]),(?=[0-9])", lambda mark: "." if mark[0] == "," else mark[0], line)
    return re.sub(r"; (?! )", ", ", line)


class Pencil:
    """`faults` has what cannot be followed; `latest` has the last result for each subject and name."""

    def __init__(self, lines, decimals=4):
        self._decimals = decimals
        self.faults, self.worked, self.latest = [], 0, {}
        self._tick, self._tick_before = {}, {}
        self._shown, self._counts = set(_PLAIN), 1
        for line in unwrapped(lines):
            self._read(line)

    def _read(self, line):
        if re.match(r"(Pattern|Epoch) \d.* = ", line):
            self._tick_before, self._tick = self._tick, {}
        if line.startswith(("learn ", "prune ")):
            self._shown |= {number.replace("e-0", "e-") for number in re.findall(NUMBER, line)}
        elif line.startswith("  Tick before"):
            for neuron, number in re.findall(r"(\S+) = ([^,;\s]+)", line):
                self._compare_with_last(neuron, number, line)
            self._shown |= set(re.findall(rf"= −?({NUMBER})", line))
        elif re.match(r"Pattern \d|Epoch \d|Slopes|Leaks|Dropout|  Given|  Start| {9}\S", line):
            self._shown |= set(re.findall(rf"= −?({NUMBER})", line))
            self._counts = max([self._counts, *map(int, re.findall(r"(?:Epoch|pattern) (\d+)", line))])
        elif re.match(r"  (Forward|Backward|Gradient|Clipping|Update|Neighbourhood)", line):
            self._shown |= set(re.findall(rf"[·/]({NUMBER})", line))
        elif line.startswith(("  ", "End of")) and " = " in line and not line.startswith("  In words"):
            self._shown |= set(re.findall(r"update number (\d+)", line))
            self._row(line)

    def _compare_with_last(self, neuron, number, line):
        last = self._tick_before.get((neuron, "sent"), self._tick_before.get((neuron, "o")))
        if last is not None and abs(calculate(number) - last) > max(10.0**-self._decimals, 1e-6 * abs(last)):
            self.faults.append(f"{neuron} was {last} in the tick before: {line}")

    def _row(self, line):
        subject, steps = re.fullmatch(r" *(?:([^=]*?)  +)?(\S[^=]* = .*)", _REMARK.sub("", line)).groups()
        for step in re.split(r"; +", steps):
            step, _, reason = step.partition(", as ")
            name, *formula, result = step.strip().split(" = ")
            if reason and not calculate(self._known(reason, line)):
                self.faults.append(f"{reason} does not hold in: {line}")
            if formula:
                self._check(calculate(self._known(formula[0], line)), result, line)
            self._shown.add(_RESULT.fullmatch(result)[1])
            self.latest[subject, name] = self._tick[subject, name] = calculate(result)

    def _known(self, formula, line):
        for number in set(re.findall(NUMBER, formula)) - self._shown:
            if not (number.isdigit() and int(number) <= max(self._counts, formula.count("√"))):  # a count
                self.faults.append(f"{number} comes from nowhere in: {line}")
        return formula

    def _check(self, found, result, line):
        """To 1 in the last digit, once what was found is rounded. Short ones are exact."""
        self.worked += 1
        shown = Decimal(result.replace("−", "-"))
        last_digit = 10.0 ** shown.as_tuple().exponent
        if not line.startswith("End of") and len(shown.as_tuple().digits) < 5:
            last_digit = min(last_digit, max(10.0**-self._decimals, 1e-6 * abs(float(shown))))
        if not abs(found - float(shown)) <= max(1.5 * last_digit, 1e-12 * max(1, abs(found))):
            self.faults.append(f"{found} is not {result} in: {line}")
