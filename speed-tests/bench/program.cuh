/* The benchmark's section "programs", which times a step of a whole program on the GPU.

   To add one, write programs/NAME.cu; the build and the driver find it there. Each version of the
   step is a class whose constructor sets up its data, and which has
     void step();       queues one step. It is called thousands of times.
     bool is_right();   runs as many steps as it needs, and checks their result. It is called first.
   Ours calls the step of tools/examples/NAME.h. The file ends with its versions:

     VERSIONS(version<Ours>(ROW, "cumatrix"), version<ByHand>(ROW, "hand-written"))

   ROW is the title of a row of the table, and a file may have several. A name that starts with
   "hand-written", "cuBLAS", "cuRAND" or "cuSOLVER" is a peer's; any other is only listed. */
#ifndef CUMATRIX_SPEED_TESTS_BENCH_PROGRAM_CUH
#define CUMATRIX_SPEED_TESTS_BENCH_PROGRAM_CUH

#include <cumatrix/cumatrix.h>
extern "C" {
#include "speed-tests/bench/calls.h"
#include "speed-tests/graph.h"
}

/* programs.py mirrors this. */
struct Version {
  const char *row, *name;
  void *(*open)();
  Work *step;
  bool (*is_right)(void *state);
  Work *close;
};

template <class State> void step_of(void *state) {
  static_cast<State *>(state)->step();
}

template <class State> Version version(const char *row, const char *name) {
  auto open = []() -> void * {
    int device;
    must(cu_device_selected(&device));
    check_peer("CUDA", cudaSetDevice(device));
    return new State();
  };
  auto is_right = [](void *state) {
    bool right = static_cast<State *>(state)->is_right();
    check_peer("CUDA", cudaGetLastError());
    return right;
  };
  auto close = [](void *state) { delete static_cast<State *>(state); };
  return {row, name, open, step_of<State>, is_right, close};
}

#define VERSIONS(...) extern "C" const Version versions[] = {__VA_ARGS__, {}};

/* A version whose step is timed as the replay of a graph. It must queue on cu_device_stream(). */
template <class State> struct Replayed : State {
  void *graph;

  Replayed() {
    State::step(); /* loads the libraries that it uses */
    must(cu_device_synchronize());
    graph = capture_graph(step_of<State>, static_cast<State *>(this), 1);
  }
  ~Replayed() {
    free_graph(graph);
  }
  void step() {
    replay_graph(graph);
  }
};

#endif
