## A model's form

model-context = Kích thước ngữ cảnh, tính bằng token
model-context-hint = Mức mà máy chủ được cấu hình, có thể thấp hơn khả năng của mô hình. Ollama thường chỉ giữ 4.096.
model-tools = Có thể gọi công cụ
model-tools-hint = Hãy tắt nếu phép thử cho thấy mô hình không gọi được. Khi đó trợ lý vẫn tìm kiếm và trả lời, nhưng không dùng ứng dụng hay kỹ năng.
model-vision = Có thể xem hình ảnh
model-vision-hint = Khi đó hình ảnh mà mọi người đính kèm sẽ được gửi cho mô hình.
model-more = Trường và header bổ sung
model-body = Trường bổ sung của yêu cầu
model-body-hint = JSON được gộp vào mỗi yêu cầu. Giá trị null sẽ bỏ trường đó.
model-headers = Header bổ sung
model-headers-hint = JSON, dành cho máy chủ cần khóa trong một header khác. Các giá trị sẽ không hiển thị lại.
model-headers-stored = Đã lưu: { $names }. Để trống để giữ nguyên, hoặc nhập một cặp ngoặc nhọn rỗng để xóa.
model-json-invalid = Hãy nhập JSON trong ngoặc nhọn, mỗi tên đặt trong dấu nháy kép thẳng.

## Testing a model

model-test = Thử
model-testing = Đang hỏi mô hình…
model-test-answer = Mô hình có trả lời.
model-test-whole = Mô hình có trả lời, nhưng gửi một lần, nên mọi người không thấy gì cho đến khi xong.
model-test-call = Mô hình gọi được công cụ.
model-test-answer-failed = Trả lời thất bại:
model-test-call-failed = Gọi công cụ thất bại:
model-test-advice-tools = Nếu máy chủ nêu một thiết lập, hãy thêm vào “Trường và header bổ sung”. Nếu không, hãy tắt “Có thể gọi công cụ”.
model-test-advice-unreachable = Hãy kiểm tra địa chỉ gốc, và xem máy chủ có đang chạy không.
model-test-advice-busy = Máy chủ đang bận. Hãy thử lại sau giây lát.
model-test-advice-key_refused = Hãy kiểm tra khóa API. Một số máy chủ cần khóa trong header riêng.
model-test-advice-out_of_quota = Tài khoản tại nhà cung cấp mô hình đã hết hạn mức.
model-test-advice-refused = Hãy kiểm tra địa chỉ gốc và mã mô hình.
model-test-advice-no_answer = Hãy kiểm tra xem địa chỉ gốc có phải của một máy chủ tương thích OpenAI không.

## Causes

api-field-context_tokens = kích thước ngữ cảnh
cause-model-body-own = trường bổ sung không thể đặt { $name }, vì Viewshed quyết định trường này
cause-model-body-large = các trường bổ sung vượt quá giới hạn { $most } byte
cause-model-headers-many = một mô hình có tối đa { $most } header
cause-model-header-name = tên header là một từ, chẳng hạn api-key
cause-model-header-own = không thể đặt header { $name }, vì Viewshed quyết định header này
cause-model-header-value = giá trị của header
cause-model-header-empty = có header không có giá trị
cause-model-header-twice = header { $name } được nhập hai lần
cause-model-status = máy chủ trả về HTTP { $status }
cause-model-said = máy chủ trả về HTTP { $status }: { $words }
cause-model-said-amid = máy chủ của mô hình báo lỗi: { $words }
cause-model-error = máy chủ của mô hình báo lỗi
cause-model-silent = máy chủ của mô hình ngừng phản hồi
cause-model-broke-off = luồng trả lời của mô hình bị ngắt giữa chừng
cause-model-no-completion = phản hồi của máy chủ không phải là một câu trả lời trò chuyện
cause-model-no-answer = mô hình không đưa ra câu trả lời
cause-model-length = mô hình chạm giới hạn độ dài trước khi trả lời
cause-model-no-call = mô hình không gọi công cụ được yêu cầu
cause-model-garbled = mô hình gọi công cụ sai định dạng
