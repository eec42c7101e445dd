"""The rules of shogi, xiangqi, crazyhouse, Ataxx and Fairy-Stockfish's other games.

They come from pyffish, which is under the GPL and which the user installs.
"""
