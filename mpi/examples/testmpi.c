/* Each rank tells rank 0 where it runs. With an argument, all then sleep for that many seconds. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char host[MPI_MAX_PROCESSOR_NAME] = "";
    int rank, size, length;
    MPI_Init(&argc, &argv); /* by default MPI ends the program at an error */
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Get_processor_name(host, &length);
    if (rank > 0)
        MPI_Send(host, sizeof host, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    for (int other = 0; rank == 0 && other < size; other++) {
        if (other > 0)
            MPI_Recv(host, sizeof host, MPI_CHAR, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        printf("rank %d of %d on %s\n", other, size, host);
    }
    fflush(stdout);
    if (argc > 1)
        sleep((unsigned)strtoul(argv[1], NULL, 10));
    MPI_Finalize();
    return 0;
}
