"""Command lines, classified by the built-in rules alone."""

from muse_exporter.settings import CommandPatterns
from muse_exporter.shell.classifier import Classifier

classify = Classifier(CommandPatterns()).classify


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]
