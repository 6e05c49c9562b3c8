#include "cli/program.h"

int main(int count, char **words) {
    return run_program(count, words, &(program_host){fendex_job_set, fendex_job_run});
}
