/* Messages from rank 0 to rank 1 whose size is not simply their count. */
#include "scenario.h"

#include <sys/mman.h>
#include <unistd.h>

static int buffer[1000];

static void transfer(MPI_Datatype type, int sent, int posted)
{
    MPI_Type_commit(&type);
    if (world_rank == 0)
        CALL(MPI_Send, buffer, sent, type, 1, 0, WORLD);
    else
        CALL(MPI_Recv, buffer, posted, type, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&type);
}

static void reused_handle(void)
{
    MPI_Datatype type;
    MPI_Type_vector(3, 2, 10, MPI_INT, &type);
    transfer(type, 1, 1);
    MPI_Type_vector(5, 5, 10, MPI_INT, &type);
    transfer(type, 2, 3);
    MPI_Type_contiguous(0, MPI_INT, &type);
    transfer(type, 4, 4);
}

/* MPI_Get_count has no answer for such a message. */
static void partial_element(void)
{
    MPI_Datatype triple;
    MPI_Type_contiguous(3, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    if (world_rank == 0)
        CALL(MPI_Send, buffer, 7, MPI_INT, 1, 0, WORLD);
    else
        CALL(MPI_Recv, buffer, 5, triple, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&triple);
}

/* Predefined types with padding, whose size is less than their extent. */
static void padded_pairs(void)
{
    MPI_Datatype types[] = {MPI_DOUBLE_INT, MPI_SHORT_INT};
    for (int i = 0; i < 2; i++) {
        if (world_rank == 0)
            CALL(MPI_Send, buffer, 10, types[i], 1, 0, WORLD);
        else
            CALL(MPI_Recv, buffer, 10, types[i], 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
}

static void freed_before_use(void)
{
    MPI_Comm reversed = reversed_world();
    MPI_Datatype type;
    MPI_Request request;
    MPI_Type_contiguous(6, MPI_INT, &type);
    MPI_Type_commit(&type);
    if (world_rank == 0)
        CALL(MPI_Send_init, buffer, 2, type, 0, 0, reversed, &request);
    else
        CALL(MPI_Irecv, buffer, 9, type, MPI_ANY_SOURCE, 0, reversed, &request);
    MPI_Type_free(&type);
    CALL(MPI_Comm_free, &reversed);

    if (world_rank == 0)
        CALL(MPI_Start, &request);
    CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);
    if (world_rank == 0)
        CALL(MPI_Request_free, &request);
}

/* One small piece of memory mapped over and over, so that gigabytes cost none. */
static void *huge_buffer(void)
{
    const size_t piece = (size_t)1 << 24, size = 257 * piece;
    int file = memfd_create("piece", 0);
    EXPECT(file >= 0 && ftruncate(file, (off_t)piece) == 0);
    char *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(start != MAP_FAILED);
    for (char *at = start; at < start + size; at += piece)
        EXPECT(mmap(at, piece, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE, file,
                    0) == at);
    return start;
}

static void transfer_huge(element_count count, MPI_Datatype type)
{
    if (world_rank == 0)
        CALL(SIZED(MPI_Send), huge_buffer(), count, type, 1, 0, WORLD);
    else
        CALL(SIZED(MPI_Recv), huge_buffer(), count, type, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

/* 2^31 + 8 bytes: as that count where the form allows it, or else as one element. */
static void huge(void)
{
#ifdef LARGE_COUNT
    transfer_huge((1LL << 31) + 8, MPI_BYTE);
#else
    MPI_Datatype type;
    MPI_Type_contiguous((1 << 28) + 1, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    transfer_huge(1, type);
    MPI_Type_free(&type);
#endif
}

/* The count and the element's size each fit an int; their product, 2^32 + 2^20, fits no 32 bits. */
static void huge_product(void)
{
    MPI_Datatype mebibyte;
    MPI_Type_contiguous(1 << 20, MPI_BYTE, &mebibyte);
    MPI_Type_commit(&mebibyte);
    transfer_huge(4097, mebibyte);
    MPI_Type_free(&mebibyte);
}

int main(int argc, char **argv)
{
    static const struct scenario table[] = {
        {"reused_handle", reused_handle},
        {"partial_element", partial_element},
        {"padded_pairs", padded_pairs},
        {"freed_before_use", freed_before_use},
        {"huge", huge},
        {"huge_product", huge_product},
        {NULL, NULL},
    };
    return play_scenario(argc, argv, table, MPI_THREAD_SINGLE);
}
