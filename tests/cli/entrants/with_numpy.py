import numpy
import plain


def choose(moves):
    weights = numpy.tril(numpy.ones((300, 300)))
    return moves[int((weights @ weights)[: len(moves), 0].argmax())]


plain.play(choose)
