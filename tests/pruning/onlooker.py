from netdsl.steps.session import Observer


class Onlooker(Observer):
    """Notes each act, with the links that the network then has."""

    def __init__(self, in_full=False):
        self.every_update, self.acts, self.links = in_full, [], []

    def acted(self, session, what):
        self.acts.append(what)
        self.links.append(session.circuit.links)
