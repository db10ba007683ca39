from palm.engines.model.outline import outline_of_class


def test_an_outline_keeps_what_a_test_or_the_function_uses():
    text = """\
class Queue : public Base {
  friend class Pool;
  int spare_;
 public:
  explicit Queue( int size );
  bool empty() const {
    return count_ == 0;
  }
  int size() const { return count_; }
 protected:
  virtual void grow() = 0;
  void shrink();
 private:
  int count_;
};"""
    assert outline_of_class(text, {"empty", "count_"}).split("\n") == [
        "class Queue : public Base {",
        "public:",
        "explicit Queue(int size);",
        "bool empty() const { return count_ == 0; }",
        "int size() const;",
        "protected:",
        "virtual void grow() = 0;",
        "private:",
        "int count_;",
        "};",
    ]
