"""Buffer and object messages from rank 0 to rank 1. Rank 0 prints the object's pickled size."""

from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
numbers = array("d", range(10))
greeting = {"text": "hello", "values": list(range(50))}


def send():
    for _ in range(10):
        world.Send(numbers, dest=1)  # site: buffer
    for _ in range(5):
        world.ssend(greeting, dest=1)  # site: object
    print(len(MPI.pickle.dumps(greeting)))


def receive():
    for _ in range(10):
        world.Recv(numbers, source=MPI.ANY_SOURCE)
    for _ in range(5):
        assert world.recv(source=0) == greeting


if world.rank == 0:
    send()
else:
    receive()
world.Allreduce(MPI.IN_PLACE, numbers)
assert numbers[9] == 18
