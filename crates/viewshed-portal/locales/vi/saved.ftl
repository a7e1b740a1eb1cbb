## Câu trả lời đã lưu

saved-answer-withheld = Câu trả lời đã lưu này bị ẩn
saved-answer-withheld-hint = Nó được tạo từ nội dung mà bạn không xem được.
warning-source_hidden = { $count } người không xem được “{ $name }”, là nguồn của câu trả lời này, nên sẽ chỉ thấy tên của câu trả lời.
warning-source_hidden_some = Một số người không xem được “{ $name }”, là nguồn của câu trả lời này, nên sẽ chỉ thấy tên của câu trả lời.
warning-source_personal = Câu trả lời này dùng bộ nhớ hoặc tài khoản ứng dụng riêng của một người. Những người khác sẽ chỉ thấy tên của nó.
error-answer_withheld = Câu trả lời này bị ẩn với bạn nên không lưu được.
error-not_an_answer = Chỉ lưu được câu trả lời có nội dung của trợ lý.
