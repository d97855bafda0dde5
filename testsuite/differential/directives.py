"""Scripts with directives."""
import jobs
import options
from jobs import prepare  # noqa: F401
from job_differences import EXPLAINED  # noqa: F401


def typed(rng, word):
    needs_quotes = not word or ' ' in word
    quote = rng.choice('"\'')
    forms = [quote + word + quote] * (60 if needs_quotes else 6) + [word] * 40 + [quote + word, word + quote]
    return rng.choice(forms + [f'\u201c{word}\u201d'] * (rng.random() < 0.3))


def line(rng):
    words = []
    for _ in range(rng.choice([1] * 6 + [2])):
        flag, *arguments = options.option(rng) or ['']
        words += [flag, *(typed(rng, word) for word in arguments)]
    start = rng.choice(['#$ '] * 60 + [
        '#$', '#$\t', '#$   ', ' #$ ', '# $ ', '##$ ', '#$$ ', '#PBS ', '#$ #', '#$ #$ '])
    end = rng.choice([''] * 50 + [
        ' ', '\t', ' # why', '# why', '#', " # it's so", ' ## -l x', ' \\', ';', ' why', '\r'])
    return start + rng.choice([' '] * 12 + ['  ', '\t']).join(words) + end


def generate(rng):
    lines = [line(rng) for _ in range(rng.choice([1, 1, 1, 2]))]
    lines.insert(rng.randrange(len(lines) + 1), rng.choice(['true', 'true', '', '# a comment', '#$', '#$ ']))
    return rng.choice(['#!/bin/sh\n'] * 5 + ['']) + '\n'.join(lines) + rng.choice(['\n'] * 10 + [''])


def observe(inputs):
    def try_one(script):
        path.write_text(script)
        return jobs.submit(path)
    path = jobs.HOME / 'job.sh'
    path.touch(0o755)
    return jobs.observe_each(inputs, try_one)
