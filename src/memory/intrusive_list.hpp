#pragma once

namespace skr {

/// `condition ? a : b` with no branch. Which way a list or a merge goes is as good as random, and
/// mispredictions would cost more than all the rest of an allocation.
template <class T>
T pick(bool condition, T a, T b) {
  asm("test %1, %1; cmovne %2, %0" : "+r"(b) : "q"(condition), "r"(a) : "cc");
  return b;
}

/// A list through its nodes' `next` fields. A node's `link` is the pointer that points to it.
template <class Node>
struct IntrusiveList {
  Node* head = nullptr;

  void push(Node& node) {
    node.next = head;
    pick(head != nullptr, head, &node)->link = &node.next;
    node.link = &head;
    head = &node;
  }

  static void remove(Node& node) {
    *node.link = node.next;
    pick(node.next != nullptr, node.next, &node)->link = node.link;
  }
};

}  // namespace skr
