"""What is read once a class is marked: each student's feedback, and the instructor's pages."""
