- title: my late order
  prompt: The bicycle I ordered has not arrived. What can I do?
  keywords: [courier, tracking, warehouse, apologise, delay]
- title: the frame size
  prompt: How do I know which frame size to order?
- title: the squeaking brakes
  prompt: The brakes on my new bicycle squeak. Is that covered?
