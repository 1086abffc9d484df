"""Synthetic questions on the corpus's dev split, on which the priors were chosen.

The evidence is one to three sentences of a paragraph. Its question is a few words drawn from the
evidence, from its paragraph, from the heading and title above it, and as noise from elsewhere.
"""

import re
from random import Random

from bertchunker.evaluation import Question, QuestionSet
from bertchunker.evaluation.rendering import render

SENTENCE = re.compile(r"\S.*?(?:[.!?](?= [A-Z])|$)")
WORD = re.compile(r"[^\W\d]{4,}")
CHARACTERS_PER_QUESTION = 1200


def cloze_questions(articles, style, seed=0):
    random = Random(seed)

    def draw(text, most):
        words = WORD.findall(text)
        return random.sample(words, min(len(words), random.randint(*most)))

    texts, questions = [], []
    for article in articles:
        text = render(article, style, Random(seed)).text
        title = heading = ""
        position = 0
        for block in article.blocks:
            if block.kind == "heading":
                title, heading = title or block.text, block.text
                continue
            found = text.find(block.text, position)
            if found < 0 or block.kind not in ("paragraph", "turn"):
                continue
            position = found + len(block.text)
            spans = [sentence.span() for sentence in SENTENCE.finditer(block.text)]
            for _ in range(int(len(block.text) / CHARACTERS_PER_QUESTION + random.random())):
                first = random.randrange(len(spans))
                start, end = spans[first][0], spans[first : first + random.randint(1, 3)][-1][1]
                words = draw(block.text[start:end], (1, 2)) + draw(block.text, (0, 2))
                words += draw(heading, (0, 1)) + draw(title, (0, 1))
                words += draw(random.choice(article.blocks).text, (1, 2))
                evidence = [(found + start, found + end)]
                questions.append(Question(" ".join(words), len(texts), evidence))
        texts.append(text)
    return QuestionSet(texts, questions)
